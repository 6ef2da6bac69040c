// Terms of your own, each one generic lambda over an element, which flo differentiates. See docs/energies.md.
#pragma once

#include <Eigen/Core>
#include <functional>
#include <type_traits>
#include <vector>

#include "flo/detail/problem/samples.hpp"

/// FLO_LAMBDA((const auto& face) { return face.area; }) is a lambda that captures by value. Compiled by nvcc
/// with
/// --extended-lambda, it also runs on a GPU. CUDA has no generic lambda for both sides, so this makes one for
/// each.
#ifdef __CUDACC_EXTENDED_LAMBDA__
#define FLO_LAMBDA(...) ::flo::detail::on_both_sides([=] __VA_ARGS__, [=] __device__ __VA_ARGS__)
#else
#define FLO_LAMBDA(...) [=] __VA_ARGS__
#endif

namespace flo {

/// What a lambda sees, in the caller's numbers and units. Members of type T carry derivatives.
namespace elements {

/// What does not change at a vertex.
struct Site {
  Index index;
  /// The position in the input.
  Vec3 rest;
  /// Its row of the data that came with the lambda.
  const double* data;
};

struct Vertex : Site {
  using T = Dual<3>;
  static constexpr detail::ElementKind kind = detail::ElementKind::vertex;
  Vector3<T> position;

  FLO_HD Vertex(const detail::Samples& all, Index e)
      : Site(all.site<Site>(e)), position(all.vector<3>(e, 0)) {}
};

/// The corners run counterclockwise around the normal, which on a closed component points outwards.
struct Face {
  using T = Dual<9>;
  static constexpr detail::ElementKind kind = detail::ElementKind::face;
  Index index;
  detail::Triple<Site> vertices;
  detail::Triple<Vector3<T>> corners;
  Vector3<T> centre;
  Vector3<T> normal;
  T area;

  FLO_HD Face(const detail::Samples& all, Index e) : index(all.source_faces[e]) {
    for (int c = 0; c < 3; ++c) vertices[c] = all.site<Site>(all.vertices[3 * e + c]);
    corners = {{all.vector<9>(e, 0), all.vector<9>(e, 3), all.vector<9>(e, 6)}};
    centre = (corners[0] + corners[1] + corners[2]) / 3;
    const detail::Edges edges =
        detail::edges_of(all.variables.vector(e, 0), all.variables.vector(e, 3), all.variables.vector(e, 6));
    const Vec3 vector = detail::area_vector(edges);
    const Vec3 unit = normalized(vector);
    area.value = norm(vector);
    normal = {unit.x, unit.y, unit.z};
    // Their derivatives in closed form take a fraction of the time that the chain rule would.
    FLO_UNROLL
    for (int c = 0; c < 3; ++c) {
      const auto set = [&](T& number, Vec3 slope) {
        number.slopes[3 * c] = slope.x, number.slopes[3 * c + 1] = slope.y,
                          number.slopes[3 * c + 2] = slope.z;
      };
      const Vec3 gradient = detail::area_gradient(unit, edges[c]);
      const Vec3 tilt = (area.value > 0 ? -1 / area.value : 0) * gradient;
      set(area, gradient);
      set(normal.x, tilt.x * unit);
      set(normal.y, tilt.y * unit);
      set(normal.z, tilt.z * unit);
    }
  }
};

/// An edge with two faces. It runs from corner 0 to corner 1, with corner 2 on its left and corner 3 on its
/// right.
struct Hinge {
  using T = Dual<12>;
  static constexpr detail::ElementKind kind = detail::ElementKind::hinge;
  Site vertices[4];       // NOLINT(modernize-avoid-c-arrays): std::array is not usable in device code
  Vector3<T> corners[4];  // NOLINT(modernize-avoid-c-arrays)
  T length;
  /// Of both faces.
  T area;
  /// Between their normals, and positive where the surface is convex.
  T angle;

  FLO_HD Hinge(const detail::Samples& all, Index e) {
    for (int c = 0; c < 4; ++c) {
      vertices[c] = all.site<Site>(all.vertices[4 * e + c]);
      corners[c] = all.vector<12>(e, 3 * c);
    }
    const Vector3<T> edge = corners[1] - corners[0];
    const Vector3<T> left = cross(edge, corners[2] - corners[0]);
    const Vector3<T> right = cross(corners[3] - corners[0], edge);
    length = norm(edge);
    area = (norm(left) + norm(right)) / 2;
    angle = atan2(dot(cross(left, right), edge), length * dot(left, right));
  }
};

/// A vertex with the faces around it. The curvatures are 0 on the boundary.
struct Star : Site {
  using T = Dual<9>;
  static constexpr detail::ElementKind kind = detail::ElementKind::star;
  bool is_interior;
  Vector3<T> position;
  Vector3<T> normal;
  /// A third of that of its faces.
  T area;
  /// 1 / r on a sphere.
  T mean_curvature;
  /// The angle defect over the area.
  T gaussian_curvature;

  FLO_HD Star(const detail::Samples& all, Index e)
      : Site(all.site<Site>(e)),
        is_interior(all.border[e] == 0),
        position(all.vector<9>(e, detail::StarVariables::position)),
        normal(all.vector<9>(e, detail::StarVariables::normal)),
        area(all.variable<9>(e, detail::StarVariables::area)),
        mean_curvature(all.variable<9>(e, detail::StarVariables::mean_curvature)),
        gaussian_curvature(all.variable<9>(e, detail::StarVariables::gaussian_curvature)) {}
};

}  // namespace elements

namespace terms {

/// The sum of a lambda over all elements of one kind. The functions below make one.
struct Elements {
  static constexpr const char* name = "own";
  detail::ElementKind kind;
  /// A row for each vertex.
  std::vector<double> data;
  Index data_columns = 0;
  std::function<void(const detail::Samples&, Index first, Index end)> on_host;
  /// Empty unless nvcc compiled a FLO_LAMBDA.
  std::function<void(const detail::Samples&, void* stream)> on_gpu = nullptr;
};

/// `data` has a row for each vertex. flo keeps a copy where the lambda runs.
template <class Element, class Lambda, class Data>
Elements over(Lambda lambda, const Eigen::DenseBase<Data>& data) {
  Elements term{Element::kind, {}, static_cast<Index>(data.cols()), nullptr};
  const auto& plain = data.derived().eval();
  for (Eigen::Index k = 0; k < plain.size(); ++k)
    term.data.push_back(static_cast<double>(plain(k / plain.cols(), k % plain.cols())));
  detail::set_samplers<Element>(lambda, term);
  return term;
}

template <class Lambda, class Data = Eigen::MatrixXd>
Elements over_vertices(Lambda lambda, const Data& data = {}) {
  return over<elements::Vertex>(lambda, data);
}

template <class Lambda, class Data = Eigen::MatrixXd>
Elements over_faces(Lambda lambda, const Data& data = {}) {
  return over<elements::Face>(lambda, data);
}

template <class Lambda, class Data = Eigen::MatrixXd>
Elements over_hinges(Lambda lambda, const Data& data = {}) {
  return over<elements::Hinge>(lambda, data);
}

template <class Lambda, class Data = Eigen::MatrixXd>
Elements over_stars(Lambda lambda, const Data& data = {}) {
  return over<elements::Star>(lambda, data);
}

}  // namespace terms
}  // namespace flo
