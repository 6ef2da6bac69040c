// The libFuzzer target of every reader; --format=EXTENSION picks one. See scripts/fuzz.

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "flo/io/mesh_file.hpp"
#include "vertex_data/data_file.hpp"

namespace {

namespace files = flo::detail::files;
using flo::Element;
using flo::detail::Coordinates;

/// Null for a format of data, whose name is then `fuzzed_name`.
const files::Format* fuzzed_format = nullptr;
const char* fuzzed_name = nullptr;

void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\n", promise);
  std::abort();
}

std::string written(const files::Format& format, const files::Source& source, const Coordinates& positions,
                    const files::ArrayChanges& arrays = {}) {
  return files::collected(
      [&](const files::Sink& sink) { files::serialize(sink, format, source, positions, arrays); });
}

/// Pieces of a glTF whose borders come to agree within rounding are read back with that seam closed.
bool has_several_pieces(const files::Source& source) {
  return source.bytes.find("\"mesh\"") != source.bytes.rfind("\"mesh\"");
}

/// An exception from here ends the run: flo must read whatever it writes.
void check_round_trip(const files::Format& format, const files::Source& source,
                      const Coordinates& positions) {
  const files::Source copy = files::parse(format, written(format, source, positions));
  if (format.name == "glTF" && files::is_rewrite_of(source, format) && has_several_pieces(source))
    return require(copy.polygons.triangle_count() >= source.polygons.triangle_count(), "no triangle is lost");
  require(copy.polygons.triangle_count() == source.polygons.triangle_count(), "triangles are kept");
  if (copy.is_welded) return;
  const Coordinates stored = files::stored_positions(format, source, positions);
  if (format.name == "glTF" && !files::is_rewrite_of(source, format)) {
    return require(copy.positions.topRows(stored.rows()) == stored, "positions come before their copies");
  }
  if (format.is_for_brains) return require(copy.positions == stored, "positions are kept");
  require(
      copy.polygons.starts == source.polygons.starts && copy.polygons.vertices == source.polygons.vertices,
      "faces are kept");
  require(copy.positions == stored, "positions are kept");
}

/// Replaces or removes each of the file's arrays, and gives it colours and texture coordinates.
void check_arrays(const files::Source& source) {
  const std::size_t corners = 3 * source.polygons.triangle_count();
  files::ArrayChanges arrays{{Element::vertex, "color", std::vector<double>(source.positions.size(), 1), 3},
                             {Element::corner, "uv", std::vector<double>(2 * corners, 0.5), 2}};
  for (const Element element : {Element::vertex, Element::face, Element::corner}) {
    for (const std::string& name : files::own_array_names(source, element)) {
      files::read_array(source, element, name);
      if (files::find_array(arrays, element, name) == nullptr) arrays.push_back({element, name, {}, 0});
    }
  }
  std::string bytes;
  try {
    bytes = written(*fuzzed_format, source, source.positions, arrays);
  } catch (const flo::InputError&) {
    return;  // a property's name is taken
  }
  const files::Source copy = files::parse(*fuzzed_format, bytes);
  // GIFTI's standard has no doubles, though files do.
  const Coordinates stored = fuzzed_format->is_for_brains
                                 ? files::stored_positions(*fuzzed_format, source, source.positions)
                                 : source.positions;
  require(copy.positions == stored && copy.polygons.vertices == source.polygons.vertices,
          "new arrays leave the mesh");
  // A glTF's texture transform may round them.
  require(copy.is_welded || copy.may_be_split || fuzzed_format->is_for_brains ||
              files::read_array(copy, Element::corner, "uv").value().values == arrays[1].values,
          "new arrays are kept");
}

/// Writers refuse what single precision cannot hold.
bool fits(const files::Format& format, const files::Source& source, const Coordinates& positions) {
  if (format.extension == "stl" || format.is_for_brains)
    return files::fits_float(positions.cwiseAbs().maxCoeff());
  try {
    files::stored_positions(format, source, positions);
  } catch (const flo::InputError&) {
    return false;
  }
  return true;
}

void check_unmoved(files::Source source) {
  // The first writing brings a GIFTI file up to the standard.
  if (fuzzed_format->name == "GIFTI")
    source = files::parse(*fuzzed_format, written(*fuzzed_format, source, source.positions));
  require(written(*fuzzed_format, source, source.positions) == source.bytes, "an unmoved mesh is unchanged");
}

void check(const files::Source& source) {
  require(source.positions.allFinite(), "positions are finite");
  if (fuzzed_format->is_for_brains && !fits(*fuzzed_format, source, source.positions)) return;
  const bool is_misnamed =
      fuzzed_format->name == "glTF" && (source.bytes[0] == 'g') != (source.format->extension == "glb");
  if (!is_misnamed && source.linked_bytes.empty()) check_unmoved(source);
  Coordinates moved = 0.3 * source.positions;
  moved(0, 0) += 0.1;
  for (const files::Format* format : files::formats()) {
    if (fits(*format, source, moved)) check_round_trip(*format, source, moved);
  }
  check_arrays(source);
}

/// Writers refuse values that their format cannot hold.
void check_data(const std::string& bytes) {
  namespace data_files = flo::detail::vertex_data;
  constexpr flo::Index vertices = 6;
  flo::VertexData data;
  std::vector<std::string> warnings;
  std::string name = fuzzed_name;
  std::string again;
  try {
    data = data_files::parse(name, bytes, vertices);
    // A GIFTI file's name decides whether it is written as labels.
    if (data.is_labels && name.find(".gii") != std::string::npos) name = "fuzzed.label.gii";
    again = data_files::serialize(name, data, warnings);
  } catch (const flo::InputError&) {
    return;
  }
  const flo::VertexData copy = data_files::parse(name, again, vertices);
  require(copy.rows() == data.rows() && copy.columns == data.columns, "data keep their shape");
  // Only FreeSurfer 8 marks an MGH as labels, and flo writes the version that all others read.
  require(copy.is_labels == data.is_labels || name == "a.mgh", "labels stay labels");
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  constexpr std::string_view option = "--format=";
  for (int i = 1; i < *count; ++i) {
    const std::string argument = (*arguments)[i];
    if (argument.rfind(option, 0) != 0) continue;
    static const std::string name = "a." + argument.substr(option.size());
    fuzzed_name = name.c_str();
    fuzzed_format = name == "a.func.gii" ? nullptr : files::find_format_of(name);
  }
  require(fuzzed_name != nullptr, "--format is given");
  return 0;
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string bytes(data, data + size);
  if (fuzzed_format == nullptr) {
    check_data(bytes);
    return 0;
  }
  files::Source source;
  try {
    fuzzed_format->estimate_triangles(bytes, static_cast<double>(size));
    if (fuzzed_format->check_header != nullptr) fuzzed_format->check_header(bytes, size);
    source = files::parse(*fuzzed_format, bytes);
  } catch (const flo::InputError&) {
    return 0;
  }
  check(source);
  return 0;
}
