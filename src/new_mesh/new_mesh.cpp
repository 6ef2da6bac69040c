#include "new_mesh.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <string>
#include <utility>

#include "flo/detail/remesh/carry.hpp"
#include "gltf/gltf.hpp"
#include "obj_groups.hpp"

namespace flo::detail {
namespace {

using files::Source;

std::vector<NamedArray> arrays_of(const Source& source) {
  std::vector<NamedArray> arrays;
  for (const Element element : {Element::vertex, Element::face, Element::corner}) {
    std::vector<std::string> names = files::appearance_names(source, element);
    for (std::string& name : files::own_array_names(source, element)) names.push_back(std::move(name));
    for (const std::string& name : names) {
      NamedArray& array = arrays.emplace_back(files::read_array(source, element, name).value());
      if (element != Element::face || source.polygons.all_triangles()) continue;
      const std::vector<double> stored = std::exchange(array.values, {});
      for (Index t = 0; t < source.polygons.triangle_count(); ++t) {
        const double* row = stored.data() + std::size_t{1} * source.face_of(t) * array.columns;
        array.values.insert(array.values.end(), row, row + array.columns);
      }
    }
  }
  return arrays;
}

/// For each triangle, its group of an OBJ or its primitive of a glTF. It is empty for other formats.
std::vector<Index> groups_of(const Source& source) {
  if (files::is_in_format(source, "OBJ")) return files::ObjGroups(source).of_triangles;
  return files::is_in_format(source, "glTF") ? gltf::primitives_of_triangles(source) : std::vector<Index>();
}

/// With the new faces of each group together.
NewMesh by_groups(NewMesh made, const std::vector<Index>& groups) {
  if (groups.empty() || made.of_faces.empty()) return made;
  std::vector<Index> order(made.faces.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin() + made.own_faces, order.end(),
                   [&](Index a, Index b) { return groups[made.of_faces[a]] < groups[made.of_faces[b]]; });
  const auto reorder = [&](auto& rows) {
    const auto old = rows;
    const std::size_t width = rows.size() / order.size();
    for (std::size_t k = 0; k < rows.size(); ++k) rows[k] = old[order[k / width] * width + k % width];
  };
  reorder(made.faces);
  reorder(made.of_faces);
  reorder(made.of_corners);
  return made;
}

/// The mean of the faces at each vertex. If the old ones had hard edges, each corner heeds only faces like
/// its own.
files::Attribute<Vec3> normals_of(const Source& mesh, bool has_hard_edges) {
  constexpr double cosine_of_hard_edge = 0.75;
  const std::vector<Index>& vertices = mesh.polygons.vertices;
  const std::vector<Index> first = files::first_copies(
      mesh.vertex_count(), [&](Index i) { return std::array{files::point(mesh.positions, i)}; });
  std::vector<std::vector<Vec3>> areas_at(mesh.vertex_count());
  const auto area_at = [&](std::size_t corner) {
    return files::area_vector(mesh.positions, mesh.polygons, static_cast<Index>(corner / 3));
  };
  for (std::size_t corner = 0; corner < vertices.size(); ++corner)
    areas_at[first[vertices[corner]]].push_back(area_at(corner));
  const auto mean = [&](Index vertex, Vec3 own) {
    Vec3 total{};
    for (const Vec3& area : areas_at[first[vertex]]) {
      if (dot(area, own) >= cosine_of_hard_edge * norm(area) * norm(own)) total += area;
    }
    return normalized(total);
  };
  files::Attribute<Vec3> normals;
  if (!has_hard_edges) {
    for (Index i = 0; i < mesh.vertex_count(); ++i) normals.values.push_back(mean(i, {}));
    return normals;
  }
  std::vector<Vec3> all;
  all.reserve(vertices.size());
  for (std::size_t corner = 0; corner < vertices.size(); ++corner)
    all.push_back(mean(vertices[corner], area_at(corner)));
  normals.binding = Element::corner;
  for (const Index same :
       files::first_copies(static_cast<Index>(all.size()), [&](Index k) { return std::array{all[k]}; })) {
    const bool is_first = same == static_cast<Index>(normals.of_corner.size());
    normals.of_corner.push_back(is_first ? static_cast<Index>(normals.values.size())
                                         : normals.of_corner[same]);
    if (is_first) normals.values.push_back(all[same]);
  }
  return normals;
}

/// Whether some place has normals that differ.
bool has_hard_edges(const Source& source) {
  const std::vector<Index> first = files::first_copies(
      source.vertex_count(), [&](Index i) { return std::array{files::point(source.positions, i)}; });
  std::vector<Index> seen(source.vertex_count(), none);
  bool is_found = false;
  files::for_each_corner(source.polygons, [&](Index face, Index corner) {
    const Index own = source.normals.index(source.polygons, face, corner);
    const Index other = std::exchange(seen[first[source.polygons.vertices[corner]]], own);
    is_found = is_found ||
               (own >= 0 && other >= 0 &&
                dot(normalized(source.normals.values[own]), normalized(source.normals.values[other])) < 0.99);
  });
  return is_found;
}

/// The bytes of a file like the source, where that says more than arrays can. Otherwise it is empty.
std::string bytes_like(const Source& source, const Source& mesh, const NewMesh& made,
                       const files::Format& output, files::Warnings& warnings) {
  if (files::is_in_format(source, "OBJ")) {
    const files::ObjGroups groups(source);
    if (groups.has_lines) warnings.emplace_back("the lines and points are left out");
    return groups.is_plain() ? "" : groups.text_of(mesh, made.of_faces, warnings);
  }
  if (files::is_in_format(source, "glTF"))
    return files::is_rewrite_of(source, output) && !made.of_corners.empty()
               ? gltf::with_new_mesh(source, mesh, made, warnings)
               : "";
  std::string comments;
  for (const std::string_view name : files::statements::ply_texture_names(
           files::is_in_format(source, "PLY") ? source.bytes : std::string_view()))
    comments += "comment TextureFile " + std::string(name) + '\n';
  if (comments.empty()) return "";
  std::string bytes;
  files::serialize([&](std::string_view more) { bytes += more; }, *source.format, mesh, mesh.positions);
  return bytes.insert(bytes.find("element vertex"), comments);
}

}  // namespace

std::vector<NamedArray> arrays_with_seams(const Source& source) {
  std::vector<NamedArray> arrays = arrays_of(source);
  const std::vector<Index> groups = groups_of(source);
  if (!groups.empty())
    arrays.push_back({Element::face, "group", {groups.begin(), groups.end()}, 1, /*is_integral=*/true});
  if (files::is_in_format(source, "glTF")) arrays.push_back(gltf::seam_keys(source));
  return arrays;
}

files::Warnings write_result(const std::filesystem::path& path, const Source& source,
                             const Coordinates& positions, const NewMesh* new_mesh,
                             const files::ArrayChanges& further_arrays, int threads) {
  if (new_mesh == nullptr) return files::write_source(path, source, positions, further_arrays, threads);
  const files::Format& output = files::output_format(path, source.format);
  const NewMesh made = by_groups(*new_mesh, groups_of(source));
  Source mesh;
  mesh.positions = positions;
  mesh.polygons.vertices.assign(made.faces.front().item, made.faces.front().item + 3 * made.faces.size());
  mesh.polygons.group_in_threes();
  mesh.space = source.space;
  mesh.metadata = source.metadata;
  mesh.own_content = source.own_content;
  if (!source.normals.empty()) mesh.normals = normals_of(mesh, has_hard_edges(source));

  std::vector<Face> faces;
  faces.reserve(source.polygons.triangle_count());
  for (Index t = 0; t < source.polygons.triangle_count(); ++t)
    faces.push_back({{source.vertex(t, 0), source.vertex(t, 1), source.vertex(t, 2)}});
  files::Warnings warnings;
  files::ArrayChanges arrays = further_arrays;
  for (const NamedArray& array : arrays_of(source)) {
    if (array.element == Element::corner && made.of_corners.empty()) {
      warnings.push_back(
          (array.name == "uv" ? "the texture coordinates are" : files::title_of(array) + " is") +
          " left out, since the surface has flowed");
    } else if (files::is_appearance(array.name)) {
      files::apply_appearance(remeshing::carried(array, faces, made), mesh);
    } else if (files::find_array(further_arrays, array.element, array.name) == nullptr) {
      arrays.push_back(remeshing::carried(array, faces, made));
    }
  }
  files::naming_file(source.name, [&] {
    std::string bytes = bytes_like(source, mesh, made, output, warnings);
    if (bytes.empty()) return;
    Source like;
    like.name = source.name;
    like.path = source.path;
    like.allowed_folders = source.allowed_folders;
    mesh = files::parse(*source.format, std::move(bytes), std::move(like));
  });
  warnings = files::with_name(path, std::move(warnings));
  for (std::string& warning : files::write_source(path, mesh, mesh.positions, arrays, threads, &output))
    warnings.push_back(std::move(warning));
  return warnings;
}

}  // namespace flo::detail
