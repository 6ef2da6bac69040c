#pragma once

// The first map: a few solves with the input's Laplacian. It is nearly the best one wherever double can
// hold a conformal map, and promises nothing elsewhere. It starts from the dipole of Angenent, Haker,
// Tannenbaum and Kikinis, "On the Laplace-Beltrami Operator and Brain Surface Flattening" (1999).

#include <cmath>
#include <limits>

#include "flo/detail/map/energy.hpp"
#include "flo/detail/map/pose.hpp"
#include "flo/detail/solver/solver.hpp"

namespace flo::detail::spherical {

struct Candidate {
  double merit;
  Index face;
};

struct Better {
  FLO_HD Candidate operator()(Candidate a, Candidate b) const {
    return b.merit > a.merit || (b.merit == a.merit && b.face < a.face) ? b : a;
  }
};

/// Beyond this a solve is lost on a mesh of slivers, and regrowing is cheaper.
inline constexpr int most_iterations = 200;

/// A well-shaped face in the body of the mesh, since a pole in a limb would crowd all the rest. The
/// logarithm of the map's scale is estimated by spreading the curvature evenly over the input.
template <class Backend>
Index choose_pole(Backend& backend, Domain domain, const Solver& solver, SolveTally* tally) {
  const auto spread = [=] FLO_KERNEL(Index i) {
    double curvature = 2 * pi;
    domain.around(i, [&](Index f, int corner) {
      const auto cotangent = static_cast<float>(2 * domain.rest_faces[f].half_cotangents[corner]);
      curvature -= pi / 2 - std::atan(cotangent);
    });
    return narrowed(Vec3{domain.masses[i] - curvature, 0, 0});
  };
  const Quaternion* log_scale =
      solve(backend, solver, ScalarSystem{}, spread, {{0.03, most_iterations}, tally});
  const auto candidate = [=] FLO_KERNEL(Index f) {
    const RestFace& rest = domain.rest_faces[f];
    const double thinness = rest.half_cotangents[0] + rest.half_cotangents[1] + rest.half_cotangents[2];
    const double penalty = rest.area > 0 ? 2.5 * thinness : forbidden;
    return Candidate{log_scale[domain.rings.faces[f][0]].v.x - penalty, f};
  };
  const Candidate nothing{-std::numeric_limits<double>::max(), 0};
  return reduce(backend, domain.face_count(), nothing, candidate, Better{}).face;
}

/// The field of a dipole in one face maps the rest conformally to the plane (Haker and others, "Conformal
/// Surface Parameterization for Texture Mapping", 2000).
template <class Backend>
const Quaternion* solve_dipole(Backend& backend, Domain domain, const Solver& solver, SolveTally* tally) {
  prepare_shifted(backend, solver, {1e-5, domain.masses, nullptr});
  const Index pole = choose_pole(backend, domain, solver, tally);
  const Array<Float4> dipole = zeros<Float4>(backend, domain.vertex_count);
  Float4* right_side = dipole.data();
  backend.for_each(3, [=] FLO_KERNEL(Index corner) {
    const Face face = domain.rings.faces[pole];
    const Edges e = edges_of(domain.rest, face);
    const Vec3 along = normalized(e[0]);
    const Vec3 across = cross(normalized(area_vector(e)), along);
    right_side[face[corner]] =
        narrowed((1 / norm(e[0])) * Vec3{dot(e[corner], along), -dot(e[corner], across), 0});
  });
  return solve(backend, solver, ScalarSystem{}, StoredRows{right_side},
               {{0.1 / std::sqrt(domain.vertex_count), most_iterations}, tally});
}

/// Stereographic projection, from about the middle of the mass and at about its spread.
template <class Backend>
void lift_to_sphere(Backend& backend, Domain domain, const Quaternion* z, Vec3* x) {
  const Vec3 mean = sum<Vec3>(backend, domain.vertex_count,
                              [=] FLO_KERNEL(Index i) { return (domain.masses[i] / (4 * pi)) * z[i].v; });
  const auto radius = sum<double>(backend, domain.vertex_count, [=] FLO_KERNEL(Index i) {
    return domain.masses[i] / (4 * pi) * norm(z[i].v - mean);
  });
  backend.for_each(domain.vertex_count, [=] FLO_KERNEL(Index i) {
    const Vec3 w = (1.5 / radius) * (z[i].v - mean);
    x[i] = normalized({2 * w.x, 2 * w.y, 1 - dot(w, w)});
  });
  centre_roughly(backend, domain, x);
}

/// One preconditioned step down the Dirichlet energy, along the sphere. Returns the root mean square move.
/// The solve is screened by the map's own area, so that the step stays harmonic inside limbs.
template <class Backend>
double relax_harmonically(Backend& backend, Domain domain, const Solver& solver, double tolerance,
                          SolveTally* tally, Array<Vec3>& map) {
  // The errors that matter shrink by 1 - length (l (l + 1) - 2) / (l (l + 1) + screening), for degrees l
  // >= 2.
  constexpr double screening = 0.5;
  constexpr double length = 1.25;
  const Rows laplacian = solver.hierarchy.finest;
  const Vec3* x = map.data();
  const Array<Float4> pulls(backend, domain.vertex_count);
  const Array<float> screens(backend, domain.vertex_count);
  Float4* right_side = pulls.data();
  float* diagonal = screens.data();
  backend.for_each(domain.vertex_count, [=] FLO_KERNEL(Index i) {
    Vec3 pull{};
    for (Index k = laplacian.offsets[i]; k < laplacian.offsets[i + 1]; ++k) {
      pull += laplacian.values[k] * (x[laplacian.columns[k]] - x[i]);
    }
    // On a conformal map the Laplacian's radial part is twice the area.
    const double radial = dot(pull, x[i]);
    diagonal[i] = static_cast<float>(screening / 2 * std::abs(radial));
    right_side[i] = narrowed(pull - radial * x[i]);
  });
  prepare(backend, solver, diagonal);
  const Quaternion* step =
      solve(backend, solver, ScalarSystem{}, StoredRows{right_side}, {{tolerance, most_iterations}, tally});
  Array<Vec3> moved(backend, map.size());
  Vec3* y = moved.data();
  backend.for_each(domain.vertex_count,
                   [=] FLO_KERNEL(Index i) { y[i] = normalized(x[i] + length * step[i].v); });
  centre_roughly(backend, domain, y);
  const auto distance = sum<double>(backend, domain.vertex_count, [=] FLO_KERNEL(Index i) {
    return domain.masses[i] * dot(y[i] - x[i], y[i] - x[i]);
  });
  map.swap(moved);
  return std::sqrt(distance / (4 * pi));
}

template <class Backend>
double smallest_face(Backend& backend, Domain domain, const Vec3* x) {
  const auto size = [=] FLO_KERNEL(Index f) {
    const Edges e = edges_of(x, domain.rings.faces[f]);
    return dot(e[0], e[0]) + dot(e[1], e[1]);
  };
  return std::sqrt(reduce(backend, domain.face_count(), 1.0, size, Least{}));
}

/// Steps until the map is still, and the error of the last solve is small beside the smallest face.
template <class Backend>
Array<Vec3> harmonic_map(Backend& backend, Domain domain, const Solver& solver, SolveTally* tally) {
  Array<Vec3> map(backend, domain.vertex_count);
  lift_to_sphere(backend, domain, solve_dipole(backend, domain, solver, tally), map.data());
  double tolerance = 0.03;
  for (int step = 0; step < 6; ++step) {
    const double move = relax_harmonically(backend, domain, solver, tolerance, tally, map);
    const double needed = 0.1 * smallest_face(backend, domain, map.data()) / move;
    if (!std::isfinite(move) || (move < 2e-3 && tolerance <= needed)) break;
    tolerance = greater(1e-6, lesser(0.03, needed));
  }
  return map;
}

}  // namespace flo::detail::spherical
