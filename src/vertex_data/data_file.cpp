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
#include "gifti/gifti.hpp"
#include "label_file.hpp"
#include "mgh.hpp"
#include "tables/table.hpp"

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

/// A first row of whole numbers could be taken for pandas' header, or for one number with a decimal comma.
std::string table_bytes(const VertexData& data, std::string_view separator) {
  files::Buffer out;
  for (std::size_t k = 0; k < data.values.size(); ++k) {
    out.number(data.values[k]);
    if (k == 0 && data.columns > 1 && out.bytes().find_first_not_of("-0123456789") == std::string_view::npos)
      out.text(".0");
    out.text((k + 1) % data.columns == 0 ? "\n" : separator);
  }
  return std::string(out.bytes());
}

void check_name(const fs::path& path) {
  if (has_data_extension(path) || is_text_name(path) || files::suits_freesurfer(path)) return;
  throw InputError(
      "flo writes no values for vertices in that format; end the name in .gii, .annot, .mgh or .txt, or name "
      "it like lh.thickness");
}

void check_values(const VertexData& data, bool is_single) {
  if (data.columns < 1 || data.values.empty() || data.values.size() % data.columns != 0)
    throw InputError("not written, because the values do not fill their columns");
  const auto bad = std::find_if_not(data.values.begin(), data.values.end(), [&](double value) {
    if (data.is_labels) return std::isnan(value) || (std::abs(value) < 0x1p31 && value == std::floor(value));
    return !is_single || !std::isfinite(value) || files::fits_float(value);
  });
  if (bad == data.values.end()) return;
  throw InputError(text("not written, because vertex ", (bad - data.values.begin()) / data.columns, " has ",
                        *bad, ", which is ",
                        data.is_labels ? "no label" : "too large for the file's precision"));
}

/// What a name such as lh.aparc.label.gii says that the file holds.
std::string kind_of_gifti(const fs::path& path) {
  return files::inner_extension_of(path) == "gii"
             ? files::extension_of((files::is_gzip_name(path) ? path.stem() : path).stem())
             : "";
}

bool has_missing(const VertexData& data) {
  return std::any_of(data.values.begin(), data.values.end(), [](double value) { return std::isnan(value); });
}

std::string plain_bytes(const fs::path& path, VertexData& data, std::vector<std::string>& warnings) {
  const std::string extension = files::inner_extension_of(path);
  const bool keeps_labels = files::is_among(extension, {"gii", "annot", "label"}) &&
                            !files::is_among(kind_of_gifti(path), {"shape", "func"});
  if (data.is_labels && keeps_labels) {
    std::replace_if(
        data.values.begin(), data.values.end(), [](double key) { return std::isnan(key); }, unlabelled);
    complete_labels(data);
  } else if (!data.labels.empty() && data.points.empty()) {
    warnings.emplace_back("this format has no names or colours for labels; .annot and .label.gii have");
  }
  if (extension == "label") return label_bytes(data, warnings);
  if (std::any_of(data.points.begin(), data.points.end(), [](double number) { return std::abs(number) > 0; }))
    warnings.emplace_back(
        "it marks the label's vertices, without the positions and values that only a .label holds");
  if (extension == "annot") return annotation_bytes(data);
  if (is_text_name(path)) return table_bytes(data, extension == "csv" ? "," : "\t");
  if (extension == "mgh" || extension == "mgz") return mgh_bytes(data, data.is_labels && !has_missing(data));
  data.is_labels = data.is_labels && keeps_labels;
  return extension == "gii" ? gifti::data_bytes(data) : curv_bytes(data);
}

void name_hemisphere(const fs::path& path, VertexData& data) {
  const std::string hemisphere = files::hemisphere_named_in(path);
  if (!hemisphere.empty()) data.metadata.emplace(files::hemisphere_key, hemisphere);
}

/// Unpacked, if need be.
std::string start_of(const fs::path& path) {
  const std::string start = files::contents_if_readable(path, 3).value_or("");
  return files::is_gzip(start) ? unpacked_start(contents_of(path), 3) : start;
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

bool holds_only_labels(const fs::path& path) {
  return files::inner_extension_of(path) == "annot" ||
         files::is_among(kind_of_gifti(path), {"label", "annot"});
}

VertexData parse(const fs::path& path, std::string bytes, Index vertex_count) {
  const std::string extension = files::inner_extension_of(path);
  const bool is_mgh = extension == "mgh" || extension == "mgz";
  if (files::is_gzip(bytes) && !is_mgh) bytes = gunzipped(bytes);
  if (bytes.empty()) throw InputError("the file is empty");
  if (is_mgh) return read_mgh(std::move(bytes), vertex_count);
  if (extension == "gii") return gifti::read_data(path, files::as_utf8(std::move(bytes)), vertex_count);
  if (extension == "annot") return read_annotation(bytes);
  if (extension == "label") return read_label(text_in(std::move(bytes)), vertex_count);
  if (files::starts_with(bytes, files::freesurfer_values)) return read_curv(bytes);
  throw InputError("the file has no values for vertices in FreeSurfer's format");
}

std::string serialize(const fs::path& path, VertexData data, std::vector<std::string>& warnings) {
  check_name(path);
  data.is_labels = data.is_labels || holds_only_labels(path);
  check_values(data, !is_text_name(path));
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
    throw InputError(text(path.string(), ": the value of vertex ", bad - data.values.begin(),
                          " is missing or not finite"));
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
  return files::naming_file(path, [&] {
    if (files::inner_extension_of(path) != "gii")
      return files::starts_with(detail::vertex_data::start_of(path), files::freesurfer_values);
    return detail::text_in(files::contents_if_readable(path).value_or("")).find("NIFTI_INTENT_POINTSET") ==
           std::string::npos;
  });
}

VertexData read_data(const std::filesystem::path& path, Index vertex_count) {
  namespace own = detail::vertex_data;
  return files::naming_file(path, [&] {
    files::refuse_unread_format(path, {});
    const bool is_text =
        !own::has_data_extension(path) && !files::starts_with(own::start_of(path), "\xff\xff");
    const std::vector<Index> counts(vertex_count != 0 ? 1 : 0, vertex_count);
    VertexData data = is_text ? detail::tables::read_rows(path, {counts, /*takes_missing=*/true})
                              : own::parse(path, detail::contents_of(path), vertex_count);
    if (data.values.empty()) throw InputError("the file has no values");
    own::check_shape(data.rows(), data.columns, vertex_count);
    own::name_hemisphere(path, data);
    data.warnings = files::with_name(path, std::move(data.warnings));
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
