#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "flo/detail/descent/term.hpp"
#include "flo/detail/mesh/places.hpp"
#include "flo/types/per_vertex.hpp"
#include "flo/types/target.hpp"

namespace flo::terms {

/// The sum of stiffness / 2 times the squared distance from each of some vertices to its place.
struct Springs {
  static constexpr const char* name = "springs";
  std::vector<Target> places;
  /// One for all, or one for each of the places.
  PerVertex stiffness = 1;
};

}  // namespace flo::terms

namespace flo::detail {

struct Spring {
  Vec3 place;
  double stiffness;
  /// The energy that is left at that place, when several springs pull on one vertex.
  double least;
};

struct SpringsKernel {
  using Term = terms::Springs;
  static constexpr unsigned sees = Sees::star | Sees::springs;
  double weight = 1;
  const Spring* springs;

  template <class Binding>
  SpringsKernel(const terms::Springs& term, Binding& on) {
    const std::vector<double>& given = term.stiffness.values;
    if (given.size() != 1 && given.size() != term.places.size()) {
      throw InputError("there are " + std::to_string(term.places.size()) + " springs, but " +
                       std::to_string(given.size()) + " stiffnesses; give one, or one for each");
    }
    const std::vector<Index> own_vertex = on.own_vertices();
    std::vector<Spring> all(on.surface().vertex_count, Spring{});
    for (std::size_t k = 0; k < term.places.size(); ++k) {
      const Vec3 place = on.point(checked_place(term.places[k], own_vertex.size(), "springs"));
      const double stiffness =
          on.number(given[k % given.size()], "a spring's stiffness", 0) * on.length() * on.length();
      const Index i = own_vertex[term.places[k].vertex];
      if (i == none || stiffness == 0) continue;
      const Vec3 apart = place - all[i].place;
      const double share = stiffness / (all[i].stiffness + stiffness);
      all[i] = {all[i].place + share * apart, all[i].stiffness + stiffness,
                all[i].least + 0.5 * share * all[i].stiffness * dot(apart, apart)};
    }
    springs = on.keep(all);
  }

  template <class T>
  FLO_HD T on_star(const StarView<T>& star, StarDerivatives<T>& d) const {
    const Spring own = springs[star.index];
    const double stiffness = weight * own.stiffness;
    const Vector3<T> stretch = star.position - own.place;
    d.by_position += stiffness * stretch;
    for (int axis = 0; axis < 3; ++axis) d.springs[axis] += stiffness * unit_vector(axis);
    return 0.5 * stiffness * dot(stretch, stretch) + weight * own.least;
  }
};

}  // namespace flo::detail
