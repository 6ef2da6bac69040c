#include "records.hpp"
#include "flo/text.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <iomanip>
#include <sstream>
#include <utility>

#include "flo/io/detail/reach.hpp"
#include "message.hpp"

namespace flo::detail::batch {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view format_line = "flo-batch 3\n";

std::int64_t time_of(const fs::path& path) {
  std::error_code absent;
  return fs::last_write_time(path, absent).time_since_epoch().count();
}

/// The clock of files may start in another year than 1970, but differs from the system's by whole seconds.
std::int64_t unix_offset() {
  const auto difference = std::chrono::system_clock::now().time_since_epoch() -
                          fs::file_time_type::clock::now().time_since_epoch();
  return fs::file_time_type::duration(std::chrono::round<std::chrono::seconds>(difference)).count();
}

std::string size_and_time(const fs::path& path) {
  std::error_code absent;
  const std::uintmax_t size = fs::file_size(path, absent);
  return absent ? "absent" : text(size, ' ', time_of(path));
}

/// Each line that has the word, a quoted name, and more.
std::map<fs::path, std::string> entries_of(const std::string& record, const std::string& word) {
  std::map<fs::path, std::string> entries;
  const std::string start = '\n' + word + " \"";
  for (std::size_t at = record.find(start); at != std::string::npos; at = record.find(start, at + 1)) {
    std::istringstream line(record.substr(at + start.size() - 1));
    fs::path name;
    line >> name;
    std::getline(line.ignore(), entries[name]);
  }
  return entries;
}

}  // namespace

fs::path resolved(const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(fs::absolute(path), error);
  return error ? fs::absolute(path) : real;
}

// FNV-1a.
std::string fingerprint(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return text(std::hex, std::setfill('0'), std::setw(16), hash);
}

// The path is relative, so that inputs and outputs may move together.
std::string version_of(const fs::path& input, const fs::path& resolved_folder) {
  return text("input ", resolved(input).lexically_relative(resolved_folder), ' ', size_and_time(input), '\n');
}

// Outputs share a few locks, since a file that serves as one can never be removed.
files::OpenFile lock_record(const fs::path& folder, const fs::path& name) {
  std::error_code reported_on_writing;
  fs::create_directories(folder / records_folder, reported_on_writing);
  files::OpenFile file = files::open_file(
      folder / records_folder / text(".lock-", fingerprint(name.generic_string()).back()), "ab");
  if (file) files::hold(file.get());
  return file;
}

std::string refusal_of(const std::vector<std::string>& objections) {
  constexpr std::size_t most_shown = 10;
  std::string message = objections.size() == 1
                            ? objections[0] + "; move it away"
                            : text(objections.size(), " files are in the way; move them away");
  message += ", give --out another folder, or give --force to replace " +
             std::string(objections.size() == 1 ? "it" : "them. Among them:");
  for (std::size_t k = 0; objections.size() > 1 && k < std::min(objections.size(), most_shown); ++k)
    message += "\n  " + on_one_line(objections[k]);
  return message;
}

Record::Record(Path folder, Path name) : folder_(std::move(folder)), name_(std::move(name)) {
  text_ = files::contents_if_readable(kept_as(name_, ".done")).value_or("");
  if (text_.rfind(format_line, 0) != 0) {
    read_earlier_version();
    return;
  }
  outputs_ = entries_of(text_, "output");
  forerunners_ = entries_of(text_, "earlier");
}

/// The output's size and time are on the first line that has nothing else. In version 1 the tool kept long
/// names as they were, and flo-distributed kept records of its own, which counted time from 1970.
void Record::read_earlier_version() {
  lists_companions_ = false;
  const Path plain = folder_ / records_folder / name_;
  std::vector<std::pair<std::string, std::int64_t>> records{{text_, 0}};
  if (text_.empty()) records[0].first = files::contents_if_readable(Path(plain) += ".done").value_or("");
  records.emplace_back(files::contents_if_readable(Path(plain) += ".dask").value_or(""), unix_offset());
  for (const auto& [record, offset] : records) {
    std::istringstream lines(record);
    for (std::string line; !vouches_for(name_) && std::getline(lines, line);) {
      std::istringstream words(line.substr(line.rfind("output ", 0) == 0 ? 7 : 0));
      words.imbue(std::locale::classic());
      std::uintmax_t size = 0;
      std::int64_t time = 0;
      if (!(words >> size >> time) || !words.eof() || (offset != 0 && time < 0)) continue;
      text_ = record;
      outputs_[name_] = text(size, ' ', time - offset);
    }
  }
}

// The name of the output may be as long as a name can be, and some file systems allow only 143 bytes.
fs::path Record::kept_as(const Path& file, const char* ending) const {
  const std::string own = file.filename().string();
  return folder_ / records_folder / file.parent_path() /
         ((own.size() > 128 ? fingerprint(own) : own) + ending);
}

std::string Record::recipe() const {
  const std::size_t start = text_.rfind("flo-batch ", 0) == 0 ? text_.find('\n') + 1 : 0;
  return text_.substr(start, text_.find('\n', start) + 1 - start);
}

bool Record::is_from(const Path& input, bool or_neighbour) const {
  std::string quoted = text(or_neighbour ? input.parent_path() / "" : input);
  if (or_neighbour) quoted.pop_back();
  const auto has_line = [&](const std::string& start) {
    return text_.find('\n' + start) != std::string::npos;
  };
  return has_line("input " + quoted) ||
         (!lists_companions_ && (has_line(quoted) || has_line(input.string() + ' ')));
}

std::optional<fs::path> Record::first_input() const {
  const std::size_t start = text_.find("\ninput \"");
  if (start == std::string::npos) return std::nullopt;
  Path input;
  std::istringstream(text_.substr(start + 7)) >> input;
  return input;
}

std::optional<std::string> Record::finished(const std::string& origin,
                                            const std::vector<Path>& companions) const {
  if (text_.rfind(text(format_line, origin, "output "), 0) != 0 || outputs_.count(name_) == 0 ||
      outputs_.at(name_) != size_and_time(folder_ / name_))
    return std::nullopt;
  // One that the user has edited is in place too.
  for (const Path& file : companions) {
    const std::string state = size_and_time(folder_ / file);
    const bool is_current = outputs_.count(file) > 0 && outputs_.at(file) == state;
    if (state == "absent" || (!is_current && vouches_for(file))) return std::nullopt;
  }
  const auto stall = entries_of(text_, "stalled");
  return stall.empty() ? "" : stall.begin()->first.string();
}

bool Record::vouches_for(const Path& file) const {
  const std::string state = size_and_time(folder_ / file);
  for (const auto* states : {&outputs_, &forerunners_}) {
    if (states->count(file) > 0 && states->at(file) == state) return true;
  }
  if (lists_companions_ || file == name_ || outputs_.empty() || state == "absent") return false;
  // They were written just before the output.
  const std::string& of_output = outputs_.begin()->second;
  const std::int64_t written = std::stoll(of_output.substr(of_output.find(' ')));
  const std::int64_t time = time_of(folder_ / file);
  return time <= written && time + fs::file_time_type::duration(std::chrono::hours(1)).count() > written;
}

std::optional<std::string> Record::objection_to_replacing(const Path& file) const {
  std::error_code absent;
  if (!fs::is_regular_file(folder_ / file, absent) || vouches_for(file)) return std::nullopt;
  const bool was_written = outputs_.count(file) > 0 || (!lists_companions_ && !outputs_.empty());
  return (folder_ / file).string() +
         (was_written ? " has changed since flo wrote it" : " was not written by a batch of flo's");
}

void Record::renew(const std::string& origin, const io::AllOrNone& outputs, const std::string& stall,
                   bool force) const {
  std::string lines = text(format_line, origin);
  std::map<Path, std::string> known = forerunners_;
  known.insert(outputs_.begin(), outputs_.end());
  for (const auto& [path, temporary] : outputs.waiting()) {
    const Path file =
        fs::absolute(path).lexically_normal().lexically_relative(fs::absolute(folder_).lexically_normal());
    if (const auto objection = force ? std::nullopt : objection_to_replacing(file))
      throw OptionError(refusal_of({*objection}));
    lines += text("output ", file, ' ', size_and_time(temporary), '\n');
    known.try_emplace(file);
  }
  for (const auto& entry : known) {
    if (vouches_for(entry.first))
      lines += text("earlier ", entry.first, ' ', size_and_time(folder_ / entry.first), '\n');
  }
  if (!stall.empty()) lines += text("stalled ", std::quoted(stall), '\n');
  const Path path = kept_as(name_, ".done");
  fs::create_directories(path.parent_path());
  files::AtomicFile record(path);
  record.write(lines);
  record.commit();
}

void Record::set_aside(const Path& file) const {
  if (!vouches_for(file)) return;
  const Path place = kept_as(file, ".outdated");
  fs::create_directories(place.parent_path());
  fs::rename(folder_ / file, place);
}

}  // namespace flo::detail::batch
