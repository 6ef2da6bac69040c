// What a built-in term is made of. Its public struct has the parameters, and `bind` turns them into a kernel
// for one surface. The kernel sees a face, a hinge, a star, a component or the whole surface, returns its
// value there, and adds its derivatives by what it saw, and its stiffness. evaluation.hpp applies the chain
// rule. Kernels are templates over the number type, so that Duals give the Hessian's products.
#pragma once

#include <cmath>

#include "flo/detail/geometry/triangle.hpp"

namespace flo::detail {

using std::atan2;
using std::log;
using std::sqrt;

template <class T>
FLO_HD T positive_part(const T& a) {
  return a > 0 ? a : T(0);
}

/// A kernel's `sees` lists the hooks that it has. One that is listed and missing does not compile.
struct Sees {
  static constexpr unsigned face = 1;
  static constexpr unsigned hinge = 2;
  static constexpr unsigned star = 4;
  /// on_component(part, the integral of H over it, the derivative by that)
  static constexpr unsigned component = 8;
  /// on_surface(the total area, the derivative by that)
  static constexpr unsigned surface = 16;
  /// These two are no hooks. They ask for room for the members of StarDerivatives with their names.
  static constexpr unsigned rest_laplacian = 32;
  static constexpr unsigned springs = 64;
};

/// A PerVertex in a back end's memory.
struct VertexField {
  double uniform;
  const double* values;

  FLO_HD double operator[](Index i) const { return values == nullptr ? uniform : values[i]; }
  [[nodiscard]] FLO_HD double mean_on(Face face) const {
    return values == nullptr ? uniform : (values[face[0]] + values[face[1]] + values[face[2]]) * (1.0 / 3);
  }
};

template <class T>
struct FaceView {
  Index index;
  Face corners;
  Vector3<T> centre;
  Triple<Vector3<T>> edges;
  /// Of unit length, but for a face that had no shape in the input: see `softened`.
  Vector3<T> normal;
  T area;
};

template <class T>
struct FaceDerivatives {
  Vector3<T> by_centre;
  Triple<Vector3<T>> by_edges;
  Vector3<T> by_normal;
  T by_area;
  /// The second derivative by shear, which is the change of the ratio of the face's singular values.
  T shear_stiffness;
  /// The second derivative by the angle by which the face tilts. For a tension it is that times the area.
  T tilt_stiffness;
};

/// The two faces at an edge. Each of them sees the hinge once, and takes half of its value.
template <class T>
struct HingeView {
  /// The face's own corner opposite the edge.
  Index corner;
  Vector3<T> edge;
  Vector3<T> normal;
  Vector3<T> other_normal;
};

template <class T>
struct HingeDerivatives {
  Vector3<T> by_normal;
  /// The second derivative by 2 H, for each unit of area.
  T bending_modulus;
};

/// A vertex and the faces around it.
template <class T>
struct StarView {
  Index index;
  bool is_interior;
  Vector3<T> position;
  /// The gradient of the area, which is L x, or 2 H M N.
  Vector3<T> area_gradient;
  /// A third of the faces' area vectors, which is the gradient of the volume.
  Vector3<T> volume_gradient;
  T mass;
  /// Those of all vertices.
  const Vector3<T>* positions;
};

template <class T>
struct StarDerivatives {
  Vector3<T> by_position;
  Vector3<T> by_area_gradient;
  Vector3<T> by_volume_gradient;
  T by_mass;
  /// By L0 x, where L0 is the input's Laplacian.
  Vector3<T> by_rest_laplacian;
  /// The second derivative by the area gradient.
  T bending_stiffness;
  /// The second derivative by the position.
  Triple<Vector3<T>> springs;
};

/// The kernels of one type, in a back end's memory.
template <class Kernel>
struct KernelRun {
  const Kernel* items;
  int count;
};

/// Any number of kernels of these types, fused into one pass. Each has a `weight`, which it applies itself.
template <class... Kernels>
struct TermList : KernelRun<Kernels>... {
  template <unsigned What>
  [[nodiscard]] FLO_HD bool has() const {
    return (((Kernels::sees & What) != 0 && KernelRun<Kernels>::count > 0) || ...);
  }

  template <class T>
  FLO_HD T on_face(const FaceView<T>& face, FaceDerivatives<T>& d) const {
    return total<Sees::face, T>([&](const auto& kernel) { return kernel.on_face(face, d); });
  }

  template <class T>
  FLO_HD T on_hinge(const HingeView<T>& hinge, HingeDerivatives<T>& d) const {
    return total<Sees::hinge, T>([&](const auto& kernel) { return kernel.on_hinge(hinge, d); });
  }

  template <class T>
  FLO_HD T on_star(const StarView<T>& star, StarDerivatives<T>& d) const {
    return total<Sees::star, T>([&](const auto& kernel) { return kernel.on_star(star, d); });
  }

  template <class T>
  FLO_HD T on_component(Index part, const T& curvature, T& derivative) const {
    return total<Sees::component, T>(
        [&](const auto& kernel) { return kernel.on_component(part, curvature, derivative); });
  }

  template <class T>
  FLO_HD T on_surface(const T& area, T& derivative) const {
    return total<Sees::surface, T>([&](const auto& kernel) { return kernel.on_surface(area, derivative); });
  }

 private:
  template <unsigned What, class T, class Hook>
  [[nodiscard]] FLO_HD T total(const Hook& hook) const {
    T sum = 0;
    (add<Kernels, What>(hook, sum), ...);
    return sum;
  }

  template <class Kernel, unsigned What, class Hook, class T>
  FLO_HD void add([[maybe_unused]] const Hook& hook, [[maybe_unused]] T& sum) const {
    if constexpr ((Kernel::sees & What) != 0) {
      const KernelRun<Kernel>& run = *this;
      for (int k = 0; k < run.count; ++k) sum += hook(run.items[k]);
    }
  }
};

}  // namespace flo::detail
