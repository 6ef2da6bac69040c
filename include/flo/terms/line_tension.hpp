#pragma once

#include "flo/detail/descent/term.hpp"
#include "flo/types/per_vertex.hpp"

namespace flo::terms {

/// The tension times the length of the line around a domain (Juelicher and Lipowsky 1996). Hold the domain's
/// area, or the line will shrink it.
struct LineTension {
  static constexpr const char* name = "line_tension";
  /// 1 inside and 0 outside. The line is where that is a half, so values between give a smoother one.
  PerVertex domain;
  double tension = 1;
};

}  // namespace flo::terms

namespace flo::detail {

struct LineTensionKernel {
  using Term = terms::LineTension;
  static constexpr unsigned sees = Sees::face;
  double weight = 1;
  VertexField domain;
  double tension;

  template <class Binding>
  LineTensionKernel(const terms::LineTension& term, Binding& on)
      : domain(on.field(term.domain, "the domain", 1, 0, 1)),
        tension(on.number(term.tension, "the line tension") * on.length()) {}

  template <class T>
  FLO_HD T on_face(const FaceView<T>& face, FaceDerivatives<T>& d) const {
    Triple<double> heights;
    for (int c = 0; c < 3; ++c) heights[c] = domain[face.corners[c]] - 0.5;
    T total = 0;
    FLO_UNROLL
    for (int c = 0; c < 3; ++c) {
      const int j = next(c);
      const int k = previous(c);
      if ((heights[c] > 0) == (heights[j] > 0) || (heights[c] > 0) == (heights[k] > 0)) continue;
      // The line cuts off corner c, at these shares of the way to the other two.
      const double to_j = heights[c] / (heights[c] - heights[j]);
      const double to_k = heights[c] / (heights[c] - heights[k]);
      const Vector3<T> line = to_j * face.edges[k] + to_k * face.edges[j];
      const Vector3<T> pull = (weight * tension) * normalized(line);
      d.by_edges[k] += to_j * pull;
      d.by_edges[j] += to_k * pull;
      const T value = dot(pull, line);
      d.shear_stiffness += 0.25 * positive_part(value);
      d.tilt_stiffness += 0.5 * value;
      total = value;
    }
    return total;
  }
};

}  // namespace flo::detail
