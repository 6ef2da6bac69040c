#pragma once

// An OBJ's objects, groups and materials, which its faces take along.

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "flo/io/detail/obj/write.hpp"
#include "flo/io/detail/statements.hpp"

namespace flo::detail::files {

class ObjGroups {
 public:
  explicit ObjGroups(const Source& source) {
    Names now;
    std::map<Names, Index> numbers;
    std::vector<Index> of_faces;
    bool has_changed = true;
    Index number = 0;
    statements::for_each(source.bytes, [&](std::string_view word, std::string_view rest) {
      const auto kind =
          static_cast<std::size_t>(std::find(keywords.begin(), keywords.end(), word) - keywords.begin());
      if (kind < keywords.size()) now[kind] = rest, has_changed = true;
      if (word == "mtllib") libraries_ += "mtllib " + std::string(rest) + '\n';
      has_lines = has_lines || word == "l" || word == "p";
      if (!is_obj_face(word)) return;
      if (std::exchange(has_changed, false))
        number = numbers.emplace(now, static_cast<Index>(names_.size())).first->second;
      if (number == static_cast<Index>(names_.size())) names_.push_back(now);
      of_faces.push_back(number);
    });
    of_faces.resize(source.polygons.count());
    for (Index t = 0; t < source.polygons.triangle_count(); ++t)
      of_triangles.push_back(of_faces[source.face_of(t)]);
  }

  [[nodiscard]] bool is_plain() const {
    // NOLINTNEXTLINE(readability-container-size-empty): an array's size is fixed
    return libraries_.empty() && names_.size() == 1 && names_[0] == Names();
  }

  /// `origins` has the old triangle for each of the mesh's.
  [[nodiscard]] std::string text_of(Source mesh, const std::vector<Index>& origins,
                                    Warnings& warnings) const {
    const Polygons polygons = std::exchange(mesh.polygons, {});
    const Attribute<Vec3> normals = std::exchange(mesh.normals, {});
    Buffer out;
    out.text(libraries_);
    write_obj([&](std::string_view bytes) { out.text(bytes); }, mesh, mesh.positions, warnings);
    for (const Vec3& normal : normals.values) out.text("vn").spaced(normal.x, normal.y, normal.z).text("\n");
    mesh.polygons = polygons;
    mesh.normals = normals;
    Names now;
    for (Index face = 0; face < polygons.count(); ++face) {
      const Names& own = names_[of_triangles[origins[face]]];
      for (std::size_t kind = 0; kind < keywords.size(); ++kind) {
        if (own[kind] != now[kind]) out.text(keywords[kind]).text(" ").text(now[kind] = own[kind]).text("\n");
      }
      write_obj_face(mesh, face, out);
    }
    return std::string(out.bytes());
  }

  std::vector<Index> of_triangles;
  bool has_lines = false;

 private:
  static constexpr std::array<std::string_view, 3> keywords{"o", "g", "usemtl"};
  using Names = std::array<std::string_view, keywords.size()>;

  std::string libraries_;
  std::vector<Names> names_;
};

}  // namespace flo::detail::files
