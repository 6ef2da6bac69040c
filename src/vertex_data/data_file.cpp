#include <algorithm>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "data_file.hpp"

#include "encoding/deflate.hpp"
#include "file_job/number_files.hpp"
#include "flo/detail/core/atomics.hpp"
#include "flo/io/detail/atomic_file.hpp"
#include "flo/io/detail/formats.hpp"
#include "flo/io/detail/freesurfer/names.hpp"
#include "freesurfer_labels.hpp"
#include "gifti/gifti.hpp"

namespace flo {
namespace detail::vertex_data {
namespace {

namespace fs = std::filesystem;

bool has_data_extension(const fs::path& path) {
  return files::is_among(files::inner_extension_of(path), {"gii", "annot", "label", "mgh", "mgz"});
}

bool is_text_name(const fs::path& path) {
  return files::is_among(files::inner_extension_of(path), {"txt", "csv", "tsv", "1d"});
}

bool is_header(std::string_view line) {
  const std::vector<std::string_view> words = words_of(line);
  return std::none_of(words.begin(), words.end(),
                      [](auto word) { return files::to_number(word).has_value(); });
}

/// As in "0,5;1,5", or in "0,5" where the name does not promise commas between the values.
bool has_decimal_comma(std::string_view line, bool is_csv) {
  const std::size_t comma = line.find(',');
  return comma != std::string_view::npos && line.find('.') == std::string_view::npos &&
         (line.find_first_of(";\t") != std::string_view::npos || (!is_csv && comma == line.rfind(',')));
}

/// One line of many values is one column.
VertexData read_table(const fs::path& path) {
  VertexData data{{}, 0};
  std::vector<Line> lines = lines_of(path);
  bool has_row_labels = false;
  if (lines.size() > 1 && is_header(lines.front().text)) {
    // pandas and R leave the name of the row labels blank.
    has_row_labels = lines.front().text.front() == ',' || files::starts_with(lines.front().text, "\"\"");
    lines.erase(lines.begin());
  }
  const bool is_csv = files::extension_of(path) == "csv";
  for (const Line& line : lines) {
    if (has_decimal_comma(line.text, is_csv))
      throw InputError(
          text("line ", line.number, " seems to have a decimal comma; write decimals with a point"));
    std::vector<std::string_view> words = words_of(line.text);
    if (has_row_labels && !words.empty()) words.erase(words.begin());
    if (data.columns == 0) data.columns = static_cast<int>(words.size());
    if (!words.empty() && static_cast<int>(words.size()) != data.columns)
      throw InputError(text("line ", line.number, " has ", words.size(), " values, but those before it have ",
                            data.columns));
    for (const std::string_view word : words) {
      const std::optional<double> value = files::to_number(word);
      if (!value) throw InputError(text("line ", line.number, ": '", printable(word), "' is not a number"));
      data.values.push_back(*value);
    }
  }
  if (lines.size() <= 1) data.columns = 1;
  return data;
}

std::string table_bytes(const VertexData& data, std::string_view separator) {
  files::Buffer out;
  for (std::size_t k = 0; k < data.values.size(); ++k)
    out.number(data.values[k]).text((k + 1) % data.columns == 0 ? "\n" : separator);
  return std::string(out.bytes());
}

void check_name(const fs::path& path) {
  if (has_data_extension(path) || is_text_name(path) || !files::is_foreign_name(path)) return;
  throw InputError(
      "that format holds no values for vertices; end the name in .gii, .annot, .mgh or .txt, or name it like "
      "lh.thickness");
}

void check_values(const VertexData& data, bool is_single) {
  if (data.columns < 1 || data.values.empty() || data.values.size() % data.columns != 0)
    throw InputError("not written, because the values do not fill their columns");
  const auto bad = std::find_if(data.values.begin(), data.values.end(), [&](double value) {
    return data.is_labels ? !(std::abs(value) < 0x1p31 && value == std::floor(value))
           : is_single    ? !files::fits_float(value)
                          : !std::isfinite(value);
  });
  if (bad == data.values.end()) return;
  throw InputError(text("not written, because vertex ", (bad - data.values.begin()) / data.columns, " has ",
                        *bad, ", which is ",
                        data.is_labels ? "no label" : "not finite in the file's precision"));
}

std::string plain_bytes(const fs::path& path, const VertexData& data, std::vector<std::string>& warnings) {
  const std::string extension = files::inner_extension_of(path);
  if (extension == "gii") return gifti::data_bytes(data);
  if (extension == "annot") return annotation_bytes(data);
  if (extension == "label") return label_bytes(data);
  if (data.is_labels)
    warnings.emplace_back("this format has no names or colours for labels; .annot and .label.gii have");
  if (is_text_name(path)) return table_bytes(data, extension == "csv" ? "," : "\t");
  return extension == "mgh" || extension == "mgz" ? mgh_bytes(data) : curv_bytes(data);
}

void name_hemisphere(const fs::path& path, VertexData& data) {
  const std::string hemisphere = files::hemisphere_named_in(path);
  if (!hemisphere.empty()) data.metadata.emplace("AnatomicalStructurePrimary", hemisphere);
}

}  // namespace

void complete_labels(VertexData& data) {
  std::set<int> known;
  for (Label& label : data.labels) {
    known.insert(label.key);
    for (double& channel : label.color) channel = channel > 0 ? std::min(channel, 1.0) : 0;
  }
  for (const double value : data.values) {
    if (!(std::abs(value) < 0x1p31)) continue;
    const auto key = static_cast<int>(value);
    if (!known.insert(key).second) continue;
    const auto channel = [&](unsigned shift) { return (64 + (scrambled(key + 1U) >> shift) % 192) / 255.0; };
    data.labels.push_back(key == unlabelled
                              ? Label{key, "???", {1, 1, 1, 0}}
                              : Label{key, text("label_", key), {channel(0), channel(10), channel(20), 1}});
  }
}

VertexData parse(const fs::path& path, std::string bytes, Index vertex_count) {
  if (files::is_gzip(bytes)) bytes = gunzipped(bytes);
  if (bytes.empty()) throw InputError("the file is empty");
  const std::string extension = files::inner_extension_of(path);
  if (extension == "gii") return gifti::read_data(path, files::as_utf8(std::move(bytes)), vertex_count);
  if (extension == "annot") return read_annotation(bytes);
  if (extension == "label") return read_label(files::as_utf8(std::move(bytes)), vertex_count);
  if (extension == "mgh" || extension == "mgz") return read_mgh(bytes);
  if (files::starts_with(bytes, files::freesurfer_values)) return read_curv(bytes);
  throw InputError("the file has no values for vertices in FreeSurfer's format");
}

std::string serialize(const fs::path& path, VertexData data, std::vector<std::string>& warnings) {
  check_name(path);
  check_values(data, !is_text_name(path));
  if (data.is_labels) complete_labels(data);
  name_hemisphere(path, data);
  const std::string bytes = plain_bytes(path, data, warnings);
  return files::is_gzip_name(path) || files::extension_of(path) == "mgz" ? gzipped(bytes) : bytes;
}

std::vector<double> read_column(const fs::path& path, Index vertex_count) {
  VertexData data = io::read_data(path, vertex_count);
  if (data.columns != 1)
    throw InputError(text(path.string(), ": it has ", data.columns, " values for each vertex; give one"));
  const auto bad = std::find_if(data.values.begin(), data.values.end(),
                                [](double value) { return !std::isfinite(value); });
  if (bad != data.values.end())
    throw InputError(
        text(path.string(), ": the value of vertex ", bad - data.values.begin(), " is not finite"));
  return std::move(data.values);
}

void check_writable(const fs::path& path) {
  files::naming_file(path, [&] {
    check_name(path);
    const files::AtomicFile trial(path);
  });
}

}  // namespace detail::vertex_data

namespace io {

namespace files = detail::files;

bool is_data_file(const std::filesystem::path& path) {
  if (detail::vertex_data::has_data_extension(path) && files::inner_extension_of(path) != "gii") return true;
  std::string start = files::contents_if_readable(path, 3).value_or("");
  if (files::inner_extension_of(path) != "gii" && !files::is_gzip(start))
    return start == files::freesurfer_values;
  return files::naming_file(path, [&] {
    std::string bytes = files::contents_if_readable(path).value_or("");
    bytes = files::as_utf8(files::is_gzip(bytes) ? detail::gunzipped(bytes) : std::move(bytes));
    return files::inner_extension_of(path) == "gii" ? bytes.find("NIFTI_INTENT_POINTSET") == std::string::npos
                                                    : files::starts_with(bytes, files::freesurfer_values);
  });
}

VertexData read_data(const std::filesystem::path& path, Index vertex_count) {
  namespace own = detail::vertex_data;
  return files::naming_file(path, [&] {
    const std::string start = files::contents_if_readable(path, 3).value_or("");
    const bool is_text =
        !own::has_data_extension(path) && !files::is_gzip(start) && !files::starts_with(start, "\xff\xff");
    VertexData data =
        is_text ? own::read_table(path) : own::parse(path, detail::contents_of(path), vertex_count);
    if (data.values.empty()) throw InputError("the file has no values");
    if (vertex_count != 0 && data.rows() != vertex_count)
      throw InputError(
          detail::text("it has values for ", data.rows(), " vertices, but the surface has ", vertex_count));
    own::name_hemisphere(path, data);
    return data;
  });
}

std::vector<std::string> write_data(const std::filesystem::path& path, const VertexData& data) {
  return files::naming_file(path, [&] {
    std::vector<std::string> warnings;
    files::AtomicFile file(path);
    file.write(detail::vertex_data::serialize(path, data, warnings));
    warnings = files::with_name(path, warnings);
    for (std::string& warning : file.commit()) warnings.push_back(std::move(warning));
    return warnings;
  });
}

}  // namespace io
}  // namespace flo
