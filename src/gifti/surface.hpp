#pragma once

// Surfaces in GIFTI. A rewrite keeps every element but the coordinates and the normals.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "flo/io/detail/freesurfer/format.hpp"
#include "spaces.hpp"

namespace flo::detail::gifti {

/// No surface packs as well as a file that was made to exhaust memory.
inline void check_packing(const std::vector<Node*>& arrays, std::size_t file_size) {
  std::size_t values = 0;
  for (std::size_t number = 0; number < arrays.size(); ++number) {
    const Node* array = arrays[number];
    const bool is_read = !is_portable(array) || has_intent(array, "POINTSET") ||
                         has_intent(array, "TRIANGLE") || has_intent(array, "VECTOR");
    if (!is_read || encoding_of(array) != "GZipBase64Binary") continue;
    const Table shape = shape_of(array, number);
    values += std::size_t{1} * shape.rows * shape.columns;
    if (4 * values > most_unpacked_from(file_size))
      throw InputError(
          text("array ", number, ": the file would unpack to over 100 times its size, which is the limit"));
  }
}

inline Table read_triples(const std::vector<Node*>& arrays, std::string_view intent,
                          const ExternalFiles& external) {
  const std::size_t number = find_array(arrays, intent);
  if (number == arrays.size())
    throw InputError(text("the file has no surface: none of its ", arrays.size(),
                          " arrays has the intent NIFTI_INTENT_", intent));
  Table table = read_table(arrays[number], number, external);
  if (table.columns != 3)
    throw InputError(text("array ", number, " has ", table.columns, " columns instead of 3"));
  return table;
}

inline void read_surface(files::Source& source) {
  const Document document(source.bytes);
  const std::vector<Node*> arrays = document.arrays();
  check_packing(arrays, source.bytes.size());
  if (const auto miscount = document.miscount()) source.warnings.push_back(*miscount);
  const ExternalFiles external{source};
  const Table points = read_triples(arrays, "POINTSET", external);
  const Table triangles = read_triples(arrays, "TRIANGLE", external);
  source.positions = Coordinates::Map(points.values.data(), points.rows, 3);
  for (Index vertex = 0; vertex < points.rows; ++vertex) {
    if (!source.positions.row(vertex).allFinite())
      throw InputError(text("vertex ", vertex, " has a coordinate that is not finite"));
  }
  for (const double vertex : triangles.values) {
    if (!(vertex >= 0 && vertex < points.rows && vertex == std::floor(vertex)))
      throw InputError(text("triangle ", source.polygons.corner_count() / 3, ": ",
                            files::index_out_of_range(text(vertex), points.rows)));
    source.polygons.vertices.push_back(static_cast<Index>(vertex));
  }
  source.polygons.group_in_threes();
  source.metadata = metadata_with_spaces(arrays[find_array(arrays, "POINTSET")]);
  source.metadata.merge(metadata_of(document.root()));
  if (arrays.size() > 2)
    source.own_content.push_back(
        files::counted(static_cast<std::int64_t>(arrays.size()) - 2, "further array", "further arrays"));
  for (std::size_t number = 0; number < arrays.size(); ++number) {
    const bool may_be_normals = number == find_array(arrays, "VECTOR");
    if (!may_be_normals && (has_intent(arrays[number], "POINTSET") || is_portable(arrays[number]))) continue;
    const Table table = read_table(arrays[number], number, external);
    if (!may_be_normals || table.rows != points.rows || table.columns != 3) continue;
    for (std::size_t k = 0; k < table.values.size(); k += 3)
      source.normals.values.push_back({table.values[k], table.values[k + 1], table.values[k + 2]});
  }
}

/// What Connectome Workbench should take the surface for, where its shape or its name tells.
inline const char* geometric_type(const files::Outgoing& outgoing) {
  const Eigen::ArrayXd radii = outgoing.positions.rowwise().norm();
  if (outgoing.positions.col(2).isZero(0)) return "Flat";
  if (radii.size() >= 12 && radii.minCoeff() > 0.999 * radii.maxCoeff()) return "Spherical";
  return outgoing.file_name.find("inflated") != std::string::npos ? "Inflated" : nullptr;
}

inline void add_surface(Document& document, const files::Source& source, const std::string& file_name) {
  Metadata metadata = source.metadata;
  metadata.emplace("GeometricType", "Anatomical");
  const std::string hemisphere = files::hemisphere_named_in(file_name);
  if (!hemisphere.empty()) metadata.emplace(files::hemisphere_key, hemisphere);
  metadata.emplace(files::transform_key(0), transform_for(metadata).words());
  metadata.erase(files::real_ras_key);
  add_array(document, "NIFTI_INTENT_POINTSET", metadata);
  const Index count = source.polygons.triangle_count();
  std::vector<double> corners(std::size_t{3} * count);
  for (Index corner = 0; corner < 3 * count; ++corner)
    corners[corner] = source.vertex(corner / 3, corner % 3);
  write_table<std::int32_t>(document, add_array(document, "NIFTI_INTENT_TRIANGLE", {}), corners.data(), count,
                            3);
}

inline void make_portable(Document& document, const files::Source& source) {
  files::Source known;
  known.path = source.path;
  known.linked_bytes = source.linked_bytes;
  for (Node* array : document.arrays()) {
    if (is_portable(array)) continue;
    Table table = read_table(array, 0, {known});
    if (attribute(array, "DataType").find("INT") != std::string_view::npos && are_whole(table.values)) {
      write_table<std::int32_t>(document, array, table.values.data(), table.rows, table.columns);
    } else {
      write_table<float>(document, array, table.values.data(), table.rows, table.columns);
    }
  }
}

inline void write_surface(const files::Sink& sink, const files::Outgoing& outgoing) {
  const files::Source& source = outgoing.source;
  files::check_for_brain_format("GIFTI", outgoing);
  Document document(outgoing.is_rewrite ? source.bytes : Document::blank());
  if (!outgoing.is_rewrite) add_surface(document, source, outgoing.file_name);
  const std::vector<Node*> arrays = document.arrays();
  if (outgoing.is_rewrite && outgoing.positions == source.positions && !document.miscount() &&
      std::all_of(arrays.begin(), arrays.end(), is_portable))
    return sink(source.bytes);
  const auto count = static_cast<Index>(outgoing.positions.rows());
  Node* points = arrays[find_array(arrays, "POINTSET")];
  write_table<float>(document, points, outgoing.positions.data(), count, 3);
  if (const char* type = geometric_type(outgoing)) document.set_metadata(points, "GeometricType", type);
  if (outgoing.is_rewrite && !source.normals.empty()) {
    const std::vector<Vec3> normals = files::finite_normals(source, outgoing.positions, outgoing.warnings);
    write_table<float>(document, arrays[find_array(arrays, "VECTOR")], &normals[0].x, count, 3);
  }
  make_portable(document, source);
  sink(document.bytes());
}

}  // namespace flo::detail::gifti
