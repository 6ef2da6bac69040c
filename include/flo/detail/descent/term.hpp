#pragma once

// What a term of an energy is. It sees one face, one edge, one vertex or the total area, returns its value
// there, and adds its derivatives by what it saw. evaluation.hpp turns those into the gradient by positions.
// On faces and vertices a term also adds its stiffness, from which the metric is built.

#include "flo/detail/geometry/triangle.hpp"

namespace flo::detail {

struct FaceView {
  Index index;
  Vec3 centre;
  Edges edges;
  /// Of unit length, but for a face that had no shape in the input: see `softened`.
  Vec3 normal;
  double area;
};

struct FaceDerivatives {
  Vec3 by_centre;
  Edges by_edges;
  Vec3 by_normal;
  double by_area;
  /// The second derivative by shear, which is the change of the ratio of the face's singular values.
  double shear_stiffness;
};

/// The two faces at an edge.
struct HingeView {
  /// Of the angle between their normals.
  double cosine;
};

struct HingeDerivatives {
  double by_cosine;
};

/// A vertex and the faces around it.
struct StarView {
  Index index;
  bool is_interior;
  Vec3 position;
  /// The gradient of the area, which is L x, or 2 H M N.
  Vec3 area_gradient;
  /// A third of the faces' area vectors, which is the gradient of the volume.
  Vec3 volume_gradient;
  double mass;
  /// Those of all vertices.
  const Vec3* positions;
};

struct StarDerivatives {
  Vec3 by_position;
  Vec3 by_area_gradient;
  Vec3 by_volume_gradient;
  double by_mass;
  /// The second derivative by the area gradient.
  double bending_stiffness;
  /// The direction in which the vertex is held by a spring, times the root of the spring's stiffness.
  Vec3 spring;
};

/// A term derives from this, and hides the functions in which it has a share.
struct Term {
  /// Runs before each evaluation, for a term that needs a total of its own.
  template <class Backend, class AllViews>
  static void prepare(Backend& /*backend*/, const AllViews& /*views*/, Index /*vertex_count*/) {}

  FLO_HD static double on_face(const FaceView& /*face*/, FaceDerivatives& /*derivatives*/) { return 0; }
  FLO_HD static double on_hinge(const HingeView& /*hinge*/, HingeDerivatives& /*derivatives*/) { return 0; }
  FLO_HD static double on_star(const StarView& /*star*/, StarDerivatives& /*derivatives*/) { return 0; }
  FLO_HD static double on_total_area(double /*area*/, double& /*derivative*/) { return 0; }
  /// Runs after all stars, for a term that adds to its neighbours' gradients by itself.
  FLO_HD static void gather(Index /*vertex*/, Vec3& /*gradient*/) {}
};

/// A sum of terms, which is a term again.
template <class First, class... Rest>
struct TermSum {
  First first;
  TermSum<Rest...> rest;

  explicit TermSum(First head, Rest... tail) : first(head), rest(tail...) {}

  template <class Backend, class AllViews>
  void prepare(Backend& backend, const AllViews& views, Index vertex_count) const {
    first.prepare(backend, views, vertex_count);
    rest.prepare(backend, views, vertex_count);
  }

  FLO_HD double on_face(const FaceView& face, FaceDerivatives& derivatives) const {
    const double value = first.on_face(face, derivatives);
    return value + rest.on_face(face, derivatives);
  }
  FLO_HD double on_hinge(const HingeView& hinge, HingeDerivatives& derivatives) const {
    const double value = first.on_hinge(hinge, derivatives);
    return value + rest.on_hinge(hinge, derivatives);
  }
  FLO_HD double on_star(const StarView& star, StarDerivatives& derivatives) const {
    const double value = first.on_star(star, derivatives);
    return value + rest.on_star(star, derivatives);
  }
  FLO_HD double on_total_area(double area, double& derivative) const {
    const double value = first.on_total_area(area, derivative);
    return value + rest.on_total_area(area, derivative);
  }
  FLO_HD void gather(Index vertex, Vec3& gradient) const {
    first.gather(vertex, gradient);
    rest.gather(vertex, gradient);
  }
};

template <class Last>
struct TermSum<Last> : Last {
  explicit TermSum(Last last) : Last(last) {}
};

}  // namespace flo::detail
