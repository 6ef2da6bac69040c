// What a term's kernel is built from: the caller's parameters, checked and in the surface's numbers and
// frame.
#pragma once

#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "flo/detail/core/short_text.hpp"
#include "flo/detail/descent/discretization.hpp"
#include "flo/terms/hinge_bending.hpp"
#include "flo/types/job_table.hpp"
#include "flo/types/per_vertex.hpp"

namespace flo::detail {

/// The arrays that a kernel points to.
using KeptArrays = std::vector<Array<std::byte>>;

template <class Backend>
class Binding {
 public:
  /// x has the present positions.
  Binding(Backend& backend, const Discretization& mesh, const Vec3* x, KeptArrays& kept)
      : backend_(backend), mesh_(mesh), x_(x), kept_(kept) {}

  [[nodiscard]] const Surface& surface() const { return mesh_.surface; }
  [[nodiscard]] const std::vector<Component>& components() const { return mesh_.components; }
  [[nodiscard]] double outwards() const { return mesh_.outwards(); }
  /// The working frame's unit, in the caller's.
  [[nodiscard]] double length() const { return mesh_.caller.frame.scale; }
  [[nodiscard]] double rest_area() const { return mesh_.rest_area(); }
  [[nodiscard]] std::vector<Index> own_vertices() const { return detail::own_vertices(backend_, mesh_); }

  [[nodiscard]] Index component_with(Index vertex) const {
    return detail::component_with(backend_, mesh_, vertex, "the term");
  }

  /// The first face of a component, or for their count the number of faces.
  [[nodiscard]] Index first_face_of(Index part) const {
    return components().size() > 1 ? fetch(backend_, surface().parts().face_starts + part)
                                   : part * surface().face_count;
  }

  /// The geometric mean of the factors by which the faces' areas have grown.
  [[nodiscard]] double mean_growth() const {
    const Vec3* x = x_;
    if (x == surface().rest.data()) return 1;
    const Face* faces = surface().connectivity.faces.data();
    const RestFace* rest = surface().rest_faces.data();
    const auto totals = sum<Sums<2>>(backend_, surface().face_count, [=] FLO_KERNEL(Index f) {
      const double area = norm(area_vector(edges_of(x, faces[f])));
      return rest[f].area > 0 && area > 0 ? Sums<2>{{log(area / rest[f].area), 1}} : Sums<2>{};
    });
    return std::exp(totals[0] / greater(totals[1], 1.0));
  }

  [[nodiscard]] double faces_per_component() const {
    return surface().face_count / static_cast<double>(components().size());
  }

  /// A coarse mesh can cheat more, so its guards are firmer. They were tuned at 1.
  [[nodiscard]] double coarseness() const { return 1e4 / faces_per_component(); }

  static double number(double value, const std::string& name, double least = -HUGE_VAL,
                       double most = HUGE_VAL) {
    const Range range{least, most};
    if (!range.has(value))
      throw OptionError(name + " must be " + range.text() + ", not " + short_text(value));
    return value;
  }

  [[nodiscard]] Vec3 point(Vec3 p) const {
    number(p.x + p.y + p.z, "a point");
    return mesh_.caller.frame.from_caller(p);
  }

  template <class T>
  T* room_for(std::size_t count) {
    return reinterpret_cast<T*>(kept_.emplace_back(backend_, count * sizeof(T)).data());
  }

  template <class T>
  const T* keep(const std::vector<T>& values) {
    T* kept = room_for<T>(values.size());
    backend_.upload(kept, values.data(), values.size() * sizeof(T));
    return kept;
  }

  /// The values times a factor.
  VertexField field(const PerVertex& given, const std::string& name, double factor, double least = -HUGE_VAL,
                    double most = HUGE_VAL) {
    const std::vector<double>& values = given.values;
    if (values.size() == 1) return {factor * number(values[0], name, least, most), nullptr};
    if (values.size() != static_cast<std::size_t>(mesh_.caller.vertex_count)) {
      throw InputError(name + " has " + std::to_string(values.size()) + " values, but the mesh has " +
                       std::to_string(mesh_.caller.vertex_count) + " vertices; give one, or one for each");
    }
    const CallerOrder order(backend_, surface().source_vertices, mesh_.caller.copies);
    const Range range{least, most};
    for (Index i = 0; i < surface().vertex_count; ++i) {
      for (Index copy = order[i]; copy != none; copy = mesh_.caller.copies->after(copy)) {
        if (!range.has(values[copy]))
          throw InputError(name + " of vertex " + std::to_string(copy) + " is not " + range.text());
      }
    }
    return {0, keep(order.gathered<double>(values.data(), factor))};
  }

  const float* face_areas_up_to(double most) {
    auto* areas = room_for<float>(surface().face_count);
    const Face* faces = surface().connectivity.faces.data();
    const Vec3* x = x_;
    backend_.for_each(surface().face_count, [=] FLO_KERNEL(Index f) {
      areas[f] = static_cast<float>(lesser(most, norm(area_vector(edges_of(x, faces[f])))));
    });
    return areas;
  }

  const RestHinge* rest_hinges() {
    auto* hinges = room_for<RestHinge>(std::size_t{3} * surface().face_count);
    const Posed<double> rest(backend_, mesh_, surface().rest.data());
    const Views views = rest.views;
    backend_.for_each(surface().face_count, [=] FLO_KERNEL(Index f) {
      const FaceView<double> face = views.face(f);
      for (int c = 0; c < 3; ++c) {
        const Index other = views.links[f].neighbours[c];
        hinges[3 * f + c] = {0, 0};
        if (other == none || views.links[f].softening + views.links[other].softening > 0) continue;
        hinges[3 * f + c] = {hinge_angle(face.edges[c], face.normal, views.facets[other].normal),
                             dot(face.edges[c], face.edges[c]) / (face.area + views.facets[other].area)};
      }
    });
    return hinges;
  }

 private:
  Backend& backend_;
  const Discretization& mesh_;
  const Vec3* x_;
  KeptArrays& kept_;
};

}  // namespace flo::detail
