#pragma once

// Holds a closed surface's area at 4 pi, and if asked its reduced volume, by elimination. After each move the
// surface goes back onto the constraints along two fixed directions, which are the metric's responses to a
// tension and to a pressure. The optimizer thus sees a smooth problem without constraints.

#include <cmath>
#include <cstdint>
#include <optional>

#include "flo/detail/descent/optimizer.hpp"
#include "flo/detail/surface/holding.hpp"

namespace flo::detail {

inline double reduced_volume_of(double area, double volume) {
  return 6 * std::sqrt(pi) * volume / (area * std::sqrt(area));
}

/// The area and the volume, and their rates of change along the two directions.
struct Enclosure {
  double area;
  double volume;
  Sums<2> area_rates;
  Sums<2> volume_rates;

  FLO_HD friend Enclosure operator+(const Enclosure& a, const Enclosure& b) {
    return {a.area + b.area, a.volume + b.volume, a.area_rates + b.area_rates,
            a.volume_rates + b.volume_rates};
  }
};

/// The gradient of the energy is pressure * that of the volume - tension * that of the area.
struct Multipliers {
  double tension = 0;
  double pressure = 0;
};

template <class Backend>
Enclosure measure_enclosure(Backend& backend, const Surface& surface, const Vec3* x,
                            const Float4* directions) {
  const Face* faces = surface.connectivity.faces.data();
  const std::size_t count = surface.vertex_count;
  return sum<Enclosure>(backend, surface.face_count, [=] FLO_KERNEL(Index f) {
    const Face face = faces[f];
    const Edges edges = edges_of(x, face);
    const Vec3 vector = area_vector(edges);
    const double area = norm(vector);
    const Vec3 normal = (area > 0 ? 1 / area : 0) * vector;
    Enclosure own{area, dot(x[face[0]], vector) * (1.0 / 3), {}, {}};
    for (int c = 0; c < 3; ++c) {
      const Vec3 by_area = area_gradient(normal, edges[c]);
      for (int k = 0; k < 2; ++k) {
        const Vec3 move = widened(directions[k * count + face[c]]).v;
        own.area_rates[k] += dot(by_area, move);
        own.volume_rates[k] += dot(vector, move) * (1.0 / 3);
      }
    }
    return own;
  });
}

/// The gradients of the area and of volume - ratio * area. The second stays apart from the first on a sphere.
template <class Backend>
void set_constraint_forces(Backend& backend, const Views views, Index count, const std::uint8_t* held,
                           double ratio, Float4* forces) {
  backend.for_each(count, [=] FLO_KERNEL(Index i) {
    const StarView star = views.star(i);
    const double share = is_held(held, i) ? 0 : 1;
    forces[i] = narrowed(share * star.area_gradient);
    forces[count + i] = narrowed(share * (star.volume_gradient - ratio * star.area_gradient));
  });
}

template <class Backend>
void move_along_both(Backend& backend, Index count, const Float4* directions, Sums<2> lengths, Vec3* x) {
  backend.for_each(count, [=] FLO_KERNEL(Index i) {
    x[i] += lengths[0] * widened(directions[i]).v + lengths[1] * widened(directions[count + i]).v;
  });
}

struct GradientKeeper {
  Vec3* gradient;

  FLO_HD double operator()(Index i, Vec3 own) const {
    gradient[i] = own;
    return 0;
  }
};

template <class Backend>
Sums<2> slopes_along(Backend& backend, Index count, const Vec3* gradient, const Float4* directions) {
  return sum<Sums<2>>(backend, count, [=] FLO_KERNEL(Index i) {
    return Sums<2>{
        {dot(gradient[i], widened(directions[i]).v), dot(gradient[i], widened(directions[count + i]).v)}};
  });
}

/// Hands on the gradient of the Lagrangian, and adds `correction` to the value.
template <class Backend>
void receive_balanced(Backend& backend, const Views views, Index count, const Vec3* gradient,
                      Multipliers multipliers, double correction, EvaluationTotals* totals,
                      const GradientReceiver receiver) {
  sum_into(backend, &totals->received, count, [=] FLO_KERNEL(Index i) {
    if (i == 0) totals->of_stars += correction;
    const StarView star = views.star(i);
    return receiver(i, gradient[i] + multipliers.tension * star.area_gradient -
                           multipliers.pressure * star.volume_gradient);
  });
}

template <class Backend>
class AreaAndVolume {
 public:
  /// On a surface that is not closed it holds nothing.
  AreaAndVolume(Backend& backend, const Surface& surface, const std::uint8_t* held)
      : backend_(backend),
        surface_(surface),
        held_(held),
        directions_(zeros<Float4>(backend, surface.is_closed() ? std::size_t{2} * surface.vertex_count : 0)),
        enclosure_{4 * pi, surface.volume, {}, {}} {}

  /// Signed as the surface's volume is. It takes effect with the next `restore`.
  void hold_reduced_volume(std::optional<double> goal) { goal_ = goal; }

  /// Those of the positions that were last restored and evaluated.
  [[nodiscard]] double reduced_volume() const {
    return reduced_volume_of(enclosure_.area, enclosure_.volume);
  }
  [[nodiscard]] Multipliers multipliers() const { return multipliers_; }

  /// Takes new directions. Returns whether that has changed the gradient.
  template <class Metric>
  bool refresh(const Views& views, const Metric& metric) {
    if (directions_.empty()) return false;
    const Index count = surface_.vertex_count;
    enclosure_ = measure_enclosure(backend_, surface_, views.x, directions_.data());
    const Array<Float4> forces(backend_, directions_.size());
    set_constraint_forces(backend_, views, count, held_, 1.5 * enclosure_.volume / enclosure_.area,
                          forces.data());
    for (const Index first : {0, count}) metric.respond(forces.data() + first, directions_.data() + first);
    enclosure_ = measure_enclosure(backend_, surface_, views.x, directions_.data());
    return true;
  }

  /// Moves x onto the constraints by Newton's method. Returns whether it got there.
  bool restore(Vec3* x) {
    if (directions_.empty()) return true;
    constexpr double tolerance = 1e-7;
    double last_error = 1e30;
    for (int iteration = 0; iteration < 12; ++iteration) {
      enclosure_ = measure_enclosure(backend_, surface_, x, directions_.data());
      const Sums<2> excess = excess_of();
      const double error = (std::abs(excess[0]) + 3 * std::abs(excess[1])) / (4 * pi);
      if (error < tolerance) return true;
      if (!(error < (iteration < 2 ? 4 : 1) * last_error)) return false;
      last_error = error;
      const Sums<2> lengths =
          solved(enclosure_.area_rates, enclosure_.volume_rates, {{-excess[0], -excess[1]}});
      move_along_both(backend_, surface_.vertex_count, directions_.data(), lengths, x);
    }
    return false;
  }

  /// As detail::evaluate, for the positions that were last restored.
  template <class Terms>
  void evaluate(Backend& backend, const Surface& surface, const Views& views, const Terms& terms,
                EvaluationTotals* totals, const GradientReceiver& receiver) {
    const Index count = surface.vertex_count;
    const Array<Vec3> gradient(backend, count);
    detail::evaluate(backend, surface, views, terms, totals, GradientKeeper{gradient.data()});
    if (!directions_.empty()) {
      const Sums<2> shares = solved({{enclosure_.area_rates[0], enclosure_.volume_rates[0]}},
                                    {{enclosure_.area_rates[1], enclosure_.volume_rates[1]}},
                                    slopes_along(backend, count, gradient.data(), directions_.data()));
      multipliers_ = {-shares[0], shares[1]};
    }
    // Makes up for what `restore` has left, which would drown the last gains.
    const Sums<2> excess = excess_of();
    const double correction = multipliers_.tension * excess[0] - multipliers_.pressure * excess[1];
    receive_balanced(backend, views, count, gradient.data(), multipliers_, correction, totals, receiver);
  }

 private:
  [[nodiscard]] Sums<2> excess_of() const {
    return {{enclosure_.area - 4 * pi, goal_ ? enclosure_.volume - *goal_ * (4 * pi / 3) : 0}};
  }

  /// The unknowns for two rows, or for the first alone while the volume is free. They are 0 if there are
  /// none.
  [[nodiscard]] Sums<2> solved(Sums<2> first, Sums<2> second, Sums<2> right) const {
    if (!goal_) return {{first[0] != 0 ? right[0] / first[0] : 0, 0}};
    const double determinant = first[0] * second[1] - first[1] * second[0];
    if (determinant == 0) return {};
    return {{(right[0] * second[1] - first[1] * right[1]) / determinant,
             (first[0] * right[1] - right[0] * second[0]) / determinant}};
  }

  Backend& backend_;
  const Surface& surface_;
  const std::uint8_t* held_;
  /// One after the other. They are 0 until the first refresh.
  Array<Float4> directions_;
  Enclosure enclosure_;
  std::optional<double> goal_;
  Multipliers multipliers_;
};

}  // namespace flo::detail
