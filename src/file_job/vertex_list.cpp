// Vertices in a text file, as people, NumPy, pandas, R and spreadsheets save them.

#include <algorithm>
#include <cmath>

#include "flo/io/detail/scanner.hpp"
#include "message.hpp"
#include "number_files.hpp"
#include "vertex_files.hpp"

namespace flo::detail {
namespace {

class VertexList {
 public:
  VertexList(const std::filesystem::path& path, Index vertex_count)
      : name_(path.string()), vertex_count_(vertex_count), lines_(lines_of(path)) {}

  std::vector<Index> read(const Warn& warn) {
    take_header();
    if (has_decimal_commas()) {
      for (Line& line : lines_) std::replace(line.text.begin(), line.text.end(), ',', '.');
      warn(name_ +
           ": its commas are taken as decimal commas; if they separate vertices, put a space after each");
    }
    refuse_grouped_digits();
    const bool skips_row_labels = has_row_labels();
    for (const Line& line : lines_) {
      const std::vector<std::string_view> words = words_of(line.text);
      for (std::size_t i = skips_row_labels ? 1 : 0; i < words.size(); ++i)
        entries_.push_back({words[i], line.number, skips_row_labels ? value_of(words[0]) : NAN});
    }
    if (!is_mask()) return listed_vertices();
    // A table that was sorted keeps its labels.
    if (std::none_of(entries_.begin(), entries_.end(),
                     [](const Entry& entry) { return std::isnan(entry.label); }))
      std::sort(entries_.begin(), entries_.end(),
                [](const Entry& a, const Entry& b) { return a.label < b.label; });
    return marked_vertices();
  }

 private:
  struct Entry {
    std::string_view word;
    std::size_t line;
    /// Of its row, or NaN.
    double label;
  };

  [[noreturn]] void fail(std::size_t line, const std::string& cause) const {
    throw InputError(text(name_, ": line ", line, ": ", cause));
  }

  /// NumPy and MATLAB save whole numbers as 1.2e+01 by default, so any real number is read. NaN for other
  /// words.
  static double value_of(std::string_view word) { return files::to_number(word).value_or(NAN); }

  static double flag_of(std::string_view word) {
    return files::is_keyword(word, "true") ? 1 : files::is_keyword(word, "false") ? 0 : value_of(word);
  }

  /// pandas and R leave the name of the row labels blank.
  static bool starts_with_blank_cell(std::string_view line) {
    return line[0] == ',' || line[0] == ';' || line[0] == '\t' || line.substr(0, 2) == "\"\"";
  }

  static bool is_title(const Line& line) {
    const std::vector<std::string_view> words = words_of(line.text);
    if (words.empty() || files::to_number(words[0]) || !std::isnan(flag_of(words[0]))) return false;
    const char first = files::lower(words[0][0]);
    const bool is_name =
        (first >= 'a' && first <= 'z') || first == '_' || static_cast<unsigned char>(first) >= 0x80;
    // A label before numbers, as in "vertex 12", must not lose them.
    return is_name && (words.size() == 1 || !files::to_number(words[1]) || words[0] == "Unnamed:");
  }

  [[nodiscard]] bool all_rows_have(std::size_t count) const {
    return std::all_of(lines_.begin(), lines_.end(),
                       [&](const Line& line) { return words_of(line.text).size() == count; });
  }

  void take_header() {
    const auto first_row = std::find_if_not(lines_.begin(), lines_.end(), is_title);
    if (first_row == lines_.end()) return;
    auto end = first_row;
    // pandas calls an unnamed column 0.
    const std::vector<std::string_view> words = words_of(first_row->text);
    if (starts_with_blank_cell(first_row->text) && words == std::vector<std::string_view>{"0"} &&
        end + 1 != lines_.end() && words_of(end[1].text).size() > 1)
      ++end;
    if (end != lines_.begin()) header_ = end[-1];
    lines_.erase(lines_.begin(), end);
  }

  [[nodiscard]] bool header_has(std::string_view separators) const {
    if (!header_) return false;
    const std::string& names = header_->text;
    return names.find_first_of(separators) < names.find_last_not_of(" \t,;");
  }

  /// Whether there are several commas, and every one is followed by zeros alone, as in 100,0 or 1,00E+02.
  [[nodiscard]] bool has_decimal_commas() const {
    if (header_has(",")) return false;
    std::size_t commas = 0;
    for (const Line& line : lines_) {
      const std::string padded = ' ' + line.text + ' ';
      if (padded.find('[') != std::string::npos) return false;
      for (std::size_t at = padded.find(','); at != std::string::npos;
           at = padded.find(',', at + 1), ++commas) {
        const std::size_t end = padded.find_first_not_of("0123456789", at + 1);
        const std::size_t digits = end - at - 1;
        const bool is_whole = padded.find_first_not_of('0', at + 1) == end && digits > 0 && digits != 3;
        const bool has_exponent = files::lower(padded[end]) == 'e' && padded.find('.') == std::string::npos;
        if (!files::is_digit(padded[at - 1]) || padded[end] == ',' || !(is_whole || has_exponent))
          return false;
      }
    }
    return commas > 1;
  }

  /// 1,234 may be one vertex or two. It is taken for two unless the file suggests otherwise.
  void refuse_grouped_digits() const {
    const Line* grouped = nullptr;
    bool is_suspect = false;
    for (const Line& line : lines_) {
      const std::vector<std::string_view> words = words_of(line.text);
      const bool is_pair = words.size() == 2 && words[0].size() <= 3 && words[0][0] != '0' &&
                           words[1].size() == 3 && words[0].data() + words[0].size() + 1 == words[1].data() &&
                           words[1].data()[-1] == ',';
      if (is_pair && grouped == nullptr) grouped = &line;
      if (!is_pair && (words.size() != 1 || words[0].size() > 3)) return;
      is_suspect |= is_pair ? words[1][0] == '0' || line.text[0] == '"' : lines_.size() > 2;
    }
    if (grouped == nullptr || !is_suspect || header_has(",")) return;
    fail(grouped->number, text("'", printable(grouped->text),
                               "' may be one number or two; leave out the comma, or put a space after it"));
  }

  [[nodiscard]] bool counts_rows() const {
    const double first = value_of(words_of(lines_[0].text)[0]);
    for (std::size_t row = 0; row < lines_.size(); ++row) {
      if (value_of(words_of(lines_[row].text)[0]) != first + static_cast<double>(row)) return false;
    }
    return first == 0 || first == 1;
  }

  [[nodiscard]] bool ends_in_flags() const {
    return std::all_of(lines_.begin(), lines_.end(), [](const Line& line) {
      const double flag = flag_of(words_of(line.text).back());
      return flag == 0 || flag == 1;
    });
  }

  /// Refuses a table in which the vertices cannot be told from the rest.
  [[nodiscard]] bool has_row_labels() const {
    if (lines_.empty()) return false;
    const std::size_t columns = words_of(lines_[0].text).size();
    if (columns < 2 || !all_rows_have(columns)) return false;
    const bool is_numbered = counts_rows();
    const bool is_numbered_mask = is_numbered && lines_.size() > 2 && ends_in_flags();
    if (header_has(",;\t")) {
      const std::string_view first_name = words_of(header_->text)[0];
      const bool names_rows = files::is_keyword(first_name, "index") ||
                              files::is_keyword(first_name, "row") || first_name == "Unnamed:";
      if (columns == 2 &&
          (starts_with_blank_cell(header_->text) || (is_numbered && names_rows) || is_numbered_mask))
        return true;
      fail(header_->number, text("the table has ", columns, " columns; keep only the one with the vertices"));
    }
    if (columns == 2 && is_numbered_mask) return true;
    const bool is_list = lines_[0].text.find('[') != std::string::npos;
    if (!is_numbered || lines_.size() < 3 || is_list) return false;
    fail(lines_[0].number,
         "the first column counts the rows; leave it out, or if those are vertices too, give each a line of "
         "its own");
  }

  /// No list would name vertices 0 and 1 alone, and those more than once.
  [[nodiscard]] bool is_mask() const {
    const bool may_be_bytes = vertex_count_ == max_vertices
                                  ? entries_.size() > 3
                                  : entries_.size() == static_cast<std::size_t>(vertex_count_);
    return entries_.size() > 2 && std::all_of(entries_.begin(), entries_.end(), [&](const Entry& entry) {
             const double flag = flag_of(entry.word);
             return flag == 0 || flag == 1 || (flag == 255 && may_be_bytes);
           });
  }

  [[nodiscard]] std::vector<Index> marked_vertices() const {
    const auto count = static_cast<std::size_t>(vertex_count_);
    // pandas puts a 0 above an unnamed column.
    const std::size_t first = entries_.size() == count + 1 && !header_ && entries_[0].word == "0" ? 1 : 0;
    if (vertex_count_ != max_vertices && entries_.size() - first != count) {
      throw InputError(text(name_, ": the mask has ", entries_.size(), " values, but the mesh has ", count,
                            " vertices; give a 0 or 1 for each vertex, or list each index once"));
    }
    std::vector<Index> vertices;
    for (std::size_t i = first; i < entries_.size(); ++i) {
      if (flag_of(entries_[i].word) != 0) vertices.push_back(static_cast<Index>(i - first));
    }
    return vertices;
  }

  [[nodiscard]] std::vector<Index> listed_vertices() const {
    std::vector<Index> vertices;
    for (const auto& [word, line, label] : entries_) {
      const double value = value_of(word);
      if (value != std::floor(value)) {
        fail(line,
             text("'", printable(word),
                  "' is not a vertex index; give whole numbers, as UTF-8 text, and start comments with #"));
      }
      if (value < 0 || value >= vertex_count_) {
        fail(line, text("there is no vertex ", printable(word), "; the mesh's are numbered ",
                        vertex_count_ == max_vertices ? "from 0" : text("0 to ", vertex_count_ - 1)));
      }
      vertices.push_back(static_cast<Index>(value));
    }
    refuse_labels(vertices);
    return vertices;
  }

  void refuse_labels(std::vector<Index> values) const {
    if (values.size() != static_cast<std::size_t>(vertex_count_)) return;
    std::sort(values.begin(), values.end());
    const auto distinct = std::unique(values.begin(), values.end()) - values.begin();
    if (4 * distinct > vertex_count_) return;
    throw InputError(text(name_, ": it has a value for each vertex, and only ", distinct,
                          " different ones, so they look like labels; give 1 for the vertices that are meant "
                          "and 0 for the others"));
  }

  std::string name_;
  Index vertex_count_;
  std::vector<Line> lines_;
  std::optional<Line> header_;
  std::vector<Entry> entries_;
};

}  // namespace

std::vector<Index> read_vertex_list(const std::filesystem::path& path, Index vertex_count, const Warn& warn) {
  return VertexList(path, vertex_count).read(warn);
}

}  // namespace flo::detail
