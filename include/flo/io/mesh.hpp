#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "flo/io/detail/formats.hpp"
#include "flo/io/detail/matching.hpp"
#include "flo/types/mesh.hpp"
#include "flo/types/named_array.hpp"

namespace flo::detail::files {
struct MeshAccess;
}

namespace flo::io {

/// A triangle mesh that remembers the file it came from, so that it can be written back with only its
/// positions changed. Copies share that memory. Once the triangles or the number of vertices change, the
/// file no longer applies: the mesh is then just its positions, its triangles and the arrays that were set.
class Mesh {
 public:
  using TextureCoordinates = Eigen::Matrix<double, Eigen::Dynamic, 2, Eigen::RowMajor>;

  Positions positions;
  /// The file's faces in order, n - 2 triangles for each face of n corners.
  Triangles triangles;

  Mesh() = default;
  Mesh(Positions V, Triangles F) : positions(std::move(V)), triangles(std::move(F)) {}

  /// Polygons as stored.
  [[nodiscard]] Index face_count() const {
    return counts_agree() ? source_->polygons.count() : static_cast<Index>(triangles.rows());
  }

  /// The stored face that a triangle came from.
  [[nodiscard]] Index face_of(Index triangle) const {
    return counts_agree() ? source_->face_of(triangle) : triangle;
  }

  /// For STL, the number before welding.
  [[nodiscard]] Index stored_vertex_count() const {
    return static_cast<Index>(counts_agree() && source_->is_welded ? triangles.size() : positions.rows());
  }

  /// What was odd about the file, such as cracks that welding left open.
  [[nodiscard]] const std::vector<std::string>& warnings() const {
    static const std::vector<std::string> none;
    return source_ ? source_->warnings : none;
  }

  /// Both are empty for a mesh that no file gave. `parse` makes the mesh from them again, as it was read.
  [[nodiscard]] std::string_view file_name() const { return source_ ? source_->name : std::string_view(); }
  [[nodiscard]] std::string_view file_bytes() const { return source_ ? source_->bytes : std::string_view(); }

  /// Those of a glTF's buffers that lay in other files, by their URIs.
  [[nodiscard]] std::map<std::string, std::string> linked_bytes() const {
    return source_ ? source_->linked_bytes : detail::files::LinkedBytes();
  }

  [[nodiscard]] std::vector<std::filesystem::path> allowed_folders() const {
    return source_ ? source_->allowed_folders : detail::files::Folders();
  }

  /// The file's arrays, and then those that were set.
  [[nodiscard]] std::vector<std::string> array_names(Element element) const {
    std::vector<std::string> names;
    if (file_applies()) {
      names = detail::files::appearance_names(*source_, element);
      for (std::string& name : detail::files::own_array_names(*source_, element))
        names.push_back(std::move(name));
    }
    for (const NamedArray& array : changes_) {
      if (array.element != element) continue;
      names.erase(std::remove(names.begin(), names.end(), array.name), names.end());
      if (!detail::files::is_removed(array)) names.push_back(array.name);
    }
    return names;
  }

  /// A file's face array has a row for each stored face; see face_of(). It may hold NaN.
  [[nodiscard]] std::optional<NamedArray> array(Element element, std::string_view name) const {
    if (const NamedArray* changed = detail::files::find_array(changes_, element, name))
      return detail::files::is_removed(*changed) ? std::nullopt : std::optional(*changed);
    return file_applies() ? detail::files::read_array(*source_, element, name) : std::nullopt;
  }

  /// Adds or replaces an array. One on the faces may have a row for each stored face or for each triangle.
  /// Throws InputError if it does not fit the mesh.
  void set_array(NamedArray array) {
    const auto count = [](auto rows) { return static_cast<std::size_t>(rows); };
    detail::files::check_array(array,
                               {count(positions.rows()), count(face_count()), count(triangles.rows())});
    change(std::move(array));
  }

  void remove_array(Element element, std::string name) {
    if (array(element, name)) change({element, std::move(name), {}, 0});
  }

  /// The corner array "uv". Row 3t + k belongs to corner k of triangle t, and is (0, 0) where that has none.
  /// Without texture coordinates there are no rows.
  [[nodiscard]] TextureCoordinates texture_coordinates() const {
    const std::optional<NamedArray> uvs = array(Element::corner, "uv");
    if (!uvs || static_cast<Eigen::Index>(uvs->values.size()) != 2 * triangles.size()) return {};
    return TextureCoordinates::Map(uvs->values.data(), triangles.size(), 2);
  }

  /// The values of a vertex array of one column, or of any scalar PLY property.
  [[nodiscard]] std::optional<std::vector<double>> vertex_property(std::string_view name) const {
    return property(Element::vertex, name);
  }

  /// The same for each stored face; see face_of().
  [[nodiscard]] std::optional<std::vector<double>> face_property(std::string_view name) const {
    return property(Element::face, name);
  }

 private:
  friend struct detail::files::MeshAccess;

  [[nodiscard]] bool counts_agree() const {
    return source_ && positions.rows() == source_->vertex_count() &&
           triangles.rows() == source_->polygons.triangle_count();
  }

  [[nodiscard]] bool file_applies() const {
    if (!counts_agree()) return false;
    for (Index triangle = 0; triangle < triangles.rows(); ++triangle) {
      for (int k = 0; k < 3; ++k) {
        if (triangles(triangle, k) != source_->vertex(triangle, k)) return false;
      }
    }
    return true;
  }

  [[nodiscard]] std::optional<std::vector<double>> property(Element element, std::string_view name) const {
    std::optional<NamedArray> found = array(element, name);
    return found && found->columns == 1 ? std::optional(std::move(found->values)) : std::nullopt;
  }

  void change(NamedArray array) {
    const NamedArray* old = detail::files::find_array(changes_, array.element, array.name);
    (old != nullptr ? changes_[old - changes_.data()] : changes_.emplace_back()) = std::move(array);
  }

  std::shared_ptr<const detail::files::Source> source_;
  detail::files::ArrayChanges changes_;
};

}  // namespace flo::io

namespace flo::detail::files {

/// Passes between a Mesh and the file behind it.
struct MeshAccess {
  static io::Mesh mesh_of(Source source) {
    io::Mesh mesh(source.positions, triangles_of<Triangles>(source));
    mesh.source_ = std::make_shared<const Source>(std::move(source));
    return mesh;
  }

  static MeshInMemory in_memory(const io::Mesh& mesh) {
    return {{mesh.positions.data(), mesh.positions.rows(), 3},
            {mesh.triangles.data(), mesh.triangles.rows(), 3},
            mesh.source_.get()};
  }

  /// Null for a mesh that no file gave.
  static const std::shared_ptr<const Source>& origin(const io::Mesh& mesh) { return mesh.source_; }

  static const ArrayChanges& changes(const io::Mesh& mesh) { return mesh.changes_; }

  /// The file if it still applies, or else a source of no format that has just the triangles.
  static std::shared_ptr<const Source> source_of(const io::Mesh& mesh) {
    if (mesh.file_applies()) return mesh.source_;
    check_indices(in_memory(mesh));
    if (mesh.triangles.rows() == 0) throw InputError("the mesh has no triangles");
    auto bare = std::make_shared<Source>();
    bare->polygons.vertices.assign(mesh.triangles.data(), mesh.triangles.data() + mesh.triangles.size());
    bare->polygons.group_in_threes();
    return bare;
  }
};

}  // namespace flo::detail::files
