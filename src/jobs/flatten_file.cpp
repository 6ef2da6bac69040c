#include <array>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "../picture/materials.hpp"
#include "flo/detail/file_job/task.hpp"
#include "flo/flatten.hpp"
#include "flo/io/detail/conversion.hpp"
#include "flo/io/detail/copies.hpp"
#include "flo/io/detail/formats.hpp"

namespace flo::detail {
namespace {

/// For each vertex, the first that it is a copy of for its normal's sake. Other copies are cuts.
std::vector<Index> without_normal_splits(const files::Source& source) {
  const Index count = source.vertex_count();
  const bool has_own_uvs = source.uvs.binding == Element::vertex && !source.uvs.empty();
  std::vector<Index> first = files::first_copies(count, [&](Index i) {
    const files::Uv uv = has_own_uvs ? source.uvs.values[i] : files::Uv{};
    return std::array{files::point(source.positions, i), Vec3{uv[0], uv[1], 0}};
  });
  // Flat shading splits every vertex, even between faces that lie in one plane.
  const bool is_flat_shaded = count > 1.9 * source.polygons.triangle_count();
  const bool has_normals = source.normals.binding == Element::vertex && !source.normals.empty();
  std::vector<bool> is_split(count, is_flat_shaded);
  for (Index i = 0; i < count && has_normals; ++i) {
    if (norm(source.normals.values[i] - source.normals.values[first[i]]) > 1e-3) is_split[first[i]] = true;
  }
  for (Index i = 0; i < count; ++i) first[i] = is_split[first[i]] ? first[i] : i;
  return first;
}

std::vector<Index> corner_labels(const files::Source& source, bool follows_seams) {
  const std::vector<Index> vertices = without_normal_splits(source);
  return files::first_copies(3 * source.polygons.triangle_count(), [&](Index k) {
    const files::Uv uv = follows_seams ? files::uv_at(source, source.corner(k / 3, k % 3)) : files::Uv{};
    return std::array{Vec3{uv[0], uv[1], static_cast<double>(vertices[source.vertex(k / 3, k % 3)])}};
  });
}

bool has_texture(const files::Source& source) {
  std::vector<std::string> unheeded;
  return !source.uvs.empty() && drawing::has_image(drawing::materials_of(&source, unheeded));
}

/// Whether two corners at one vertex have different coordinates.
bool has_seam(const files::Source& source, const std::vector<double>& uvs) {
  std::vector<const double*> of_vertex(source.vertex_count(), nullptr);
  for (Index k = 0; k < 3 * source.polygons.triangle_count(); ++k) {
    const double* own = &uvs[std::size_t{2} * k];
    const double* other = std::exchange(of_vertex[source.vertex(k / 3, k % 3)], own);
    if (other != nullptr && (other[0] != own[0] || other[1] != own[1])) return true;
  }
  return false;
}

}  // namespace

Solution solve_file(const FileTask& task, const FlattenOptions& options) {
  const files::Source& source = task.source;
  const files::Format& format = files::output_format(task.output, source.format);
  const std::string output = task.output.string();
  if (options.uv && (format.is_for_brains || format.extension == "stl"))
    throw InputError(output + ": " + std::string(format.name) +
                     " cannot hold texture coordinates; write OBJ, PLY or glTF");
  const auto is_gltf = [](const files::Format* one) {
    return one != nullptr && (one->extension == "glb" || one->extension == "gltf");
  };
  const bool is_textured = options.uv && has_texture(source);
  if (is_textured && is_gltf(&format))
    throw InputError(output + ": the texture of " + source.name +
                     " would not fit new texture coordinates; write OBJ or PLY");
  FlattenOptions own = options;
  if (task.options.weld && own.corner_labels.empty())
    own.corner_labels = corner_labels(source, options.uv && !source.uvs.empty());
  Solution solution = task.run(own);
  if (is_textured && !is_gltf(source.format))
    solution.report.warnings.emplace_back(
        "the mesh's texture was made for the coordinates that are replaced");
  if (options.uv && is_gltf(&format) && is_gltf(source.format) &&
      has_seam(source, solution.report.arrays.at(0).values))
    throw InputError(output +
                     ": the map is cut where the mesh is not manifold, but glTF has one texture "
                     "coordinate for each vertex; write OBJ or PLY");
  return solution;
}

}  // namespace flo::detail
