// Holds constraints by elimination, as the generalized reduced gradient method does (Lasdon, Waren, Jain and
// Ratner 1978). After each move the surface goes back onto them along fixed directions, which are the
// metric's responses to their forces. The optimizer thus sees a smooth problem without constraints.
// Unless something couples them, components share the
// arrays of directions, and each solves a small system of its own.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <optional>
#include <vector>

#include "flo/detail/descent/measures.hpp"
#include "flo/detail/descent/optimizer.hpp"
#include "flo/detail/surface/holding.hpp"

namespace flo::detail {

/// One quantity, which each component may hold at a value of its own.
struct HeldQuantity {
  Measure measure;
  /// For each component, in the working frame.
  std::vector<std::optional<double>> goals;
  /// For Measure::Kind::other: the value at x, and its gradient. The first component has the goal.
  std::function<double(const Vec3* x, Vec3* gradient)> function = nullptr;
};

/// Solves a small system in place, for the unknowns that are chosen. One that depends on the earlier ones
/// gets 0.
inline void solve_chosen(std::vector<double>& a, std::vector<double>& x, std::vector<bool> is_chosen) {
  const std::size_t size = x.size();
  std::vector<double> least_pivots;
  for (std::size_t k = 0; k < size; ++k) least_pivots.push_back(1e-10 * std::abs(a[k * size + k]));
  for (std::size_t k = 0; k < size; ++k) {
    is_chosen[k] = is_chosen[k] && std::abs(a[k * size + k]) > least_pivots[k];
    for (std::size_t i = 0; is_chosen[k] && i < size; ++i) {
      if (i == k) continue;
      const double factor = a[i * size + k] / a[k * size + k];
      for (std::size_t j = k; j < size; ++j) a[i * size + j] -= factor * a[k * size + j];
      x[i] -= factor * x[k];
    }
  }
  for (std::size_t k = 0; k < size; ++k) x[k] = is_chosen[k] ? x[k] / a[k * size + k] : 0;
}

/// A ConstraintSet's arrays, as loops see them.
struct Restraint {
  Loads loads;
  Index vertex_count;
  /// One after the other.
  const Float4* directions;
  int direction_count;
  /// Likewise those of the functions, which come last.
  const Vec3* gradients;
  int first_function;

  [[nodiscard]] FLO_HD const Float4* direction(int k) const {
    return directions + std::size_t{1} * lesser(k, direction_count - 1) * vertex_count;
  }

  [[nodiscard]] FLO_HD Vec3 force_at(const Views& views, Index i) const {
    Vec3 force = loads.gradient_at(views, i);
    for (int k = first_function; k < loads.count; ++k)
      force += loads.weight(k) * gradients[std::size_t{1} * (k - first_function) * vertex_count + i];
    return force;
  }
};

/// A gradient's rates along directions k and k + 1, for each component.
template <class Backend>
std::vector<Sums<2>> rates_along(Backend& backend, const Surface& surface, const Vec3* gradient,
                                 const Restraint& restraint, int k) {
  const Array<Sums<2>> totals(backend, surface.parts().count);
  const Float4* first = restraint.direction(k);
  const Float4* second = restraint.direction(k + 1);
  sum_over_vertices(backend, surface, totals.data(), [=] FLO_KERNEL(Index i) {
    return Sums<2>{{dot(gradient[i], widened(first[i]).v), dot(gradient[i], widened(second[i]).v)}};
  });
  return downloaded(backend, totals);
}

template <class Backend>
class ConstraintSet {
 public:
  static constexpr double finest_tolerance = 5e-8;

  /// The area comes before the volume, and functions come last. Each is held where it is at x, until
  /// `hold_at`.
  ConstraintSet(Backend& backend, const Discretization& mesh, const std::uint8_t* held,
                std::vector<HeldQuantity> quantities, const Vec3* x, bool is_coupled = false)
      : backend_(backend),
        mesh_(mesh),
        held_(held),
        quantities_(std::move(quantities)),
        size_(static_cast<int>(quantities_.size())),
        values_(mesh.components.size() * size_),
        width_(is_coupled ? static_cast<int>(values_.size()) : size_),
        rates_(values_.size() * width_),
        multipliers_(values_.size()),
        weights_(backend, values_.size() > 4 ? values_.size() : 0),
        directions_(zeros<Float4>(backend, width_ * vertex_count())) {
    std::vector<Measure> measures;
    for (const HeldQuantity& quantity : quantities_) {
      measures.push_back(quantity.measure);
      has_domains_ = has_domains_ || quantity.measure.domain.values != nullptr;
      if (!quantity.function) ++first_function_;
    }
    measures_ = uploaded(backend, measures);
    gradients_ = Array<Vec3>(backend, (size_ - first_function_) * vertex_count());
    measure(x);
    starts_ = values_;
    for (std::size_t place = 0; place < values_.size(); ++place) units_.push_back(unit_of(place));
  }

  [[nodiscard]] const std::vector<HeldQuantity>& quantities() const { return quantities_; }
  /// These have one for each quantity of each component. The values are those that were last restored.
  [[nodiscard]] const std::vector<double>& values() const { return values_; }
  /// The energy plus these times the quantities is stationary along the directions.
  [[nodiscard]] const std::vector<double>& multipliers() const { return multipliers_; }

  [[nodiscard]] bool is_held(std::size_t place) const { return goal(place).has_value() && !is_freed(place); }

  /// Whether it is a volume that cannot change but with the area that is held before it.
  [[nodiscard]] bool is_volume_of_sphere(std::size_t place) const {
    if (place % size_ != 1 || kind(place) != Measure::Kind::volume || !is_held(place - 1)) return false;
    const double* of_area = &rates_[(place - 1) * width_ + (place - 1) % width_];
    const double* of_volume = of_area + width_;
    return std::abs(of_volume[1] * of_area[0] - of_volume[0] * of_area[1]) <
           1e-6 * of_volume[0] * of_volume[0];
  }

  [[nodiscard]] bool starts_at_goals() const {
    for (std::size_t place = 0; place < starts_.size(); ++place) {
      if (goal(place) && std::abs(*goal(place) - starts_[place]) > 0.1 * finest_tolerance * units_[place])
        return false;
    }
    return true;
  }

  /// At this share of the way to the goals. It takes effect with the next `restore`.
  void hold_at(double share) { share_ = share; }

  /// The error that `restore` may leave, as a share of each quantity.
  void set_tolerance(double tolerance) { tolerance_ = greater(tolerance, finest_tolerance); }

  enum class Freed { nothing, volume, all };

  /// What was free starts its way from its present value.
  void set_freed(Freed freed) {
    for (std::size_t place = 0; place < starts_.size(); ++place) {
      if (is_freed(place)) starts_[place] = values_[place];
    }
    freed_ = freed;
  }

  /// The tension that holds an area stiffens the surface as any other does.
  void stiffen(const Views views, Stiffness& stiffness) {
    if (size_ == 0) return;
    const Loads loads = restraint(multipliers_).loads;
    FaceStiffness* faces = stiffness.faces.data();
    backend_.for_each(mesh_.surface.face_count, [=] FLO_KERNEL(Index f) {
      faces[f].add(0, loads.tension_on(views.rings.faces[f]) * views.facets[f].area, 0);
    });
  }

  /// Takes new directions. Returns whether that has changed the gradient.
  bool refresh(const Views views, const ShellMetric<Backend>& metric) {
    if (size_ == 0) return false;
    measure(views.x);
    const Array<Float4> all_forces(backend_, vertex_count());
    Float4* forces = all_forces.data();
    const std::uint8_t* held = held_;
    for (int k = 0; k < width_; ++k) {
      const Restraint pushing = restraint(force_of(k));
      backend_.for_each(mesh_.surface.vertex_count, [=] FLO_KERNEL(Index i) {
        forces[i] = detail::is_held(held, i) ? Float4::zero() : narrowed(pushing.force_at(views, i));
      });
      metric.respond(forces, directions_.data() + k * vertex_count());
    }
    measure(views.x);
    return true;
  }

  /// Moves x onto the constraints by Newton's method. Returns whether it got there.
  bool restore(Vec3* x) {
    constexpr int most_iterations = 12;
    double last_error = 1e30;
    for (int iteration = 0; iteration < most_iterations; ++iteration) {
      measure(x);
      std::vector<double> shortfalls(values_.size());
      double error = 0;
      for (std::size_t place = 0; place < values_.size(); ++place) {
        shortfalls[place] = -excess(place);
        const double own = std::abs(shortfalls[place]) / units_[place];
        if (!(own <= error) && !std::isnan(error)) error = own;
      }
      if (error < tolerance_) return true;
      if (!(error < (iteration < 2 ? 4 : 1) * last_error)) return false;
      last_error = error;
      const Restraint moving = restraint(solved(shortfalls, /*is_transposed=*/false));
      backend_.for_each(mesh_.surface.vertex_count, [=] FLO_KERNEL(Index i) {
        const bool is_shared = moving.direction_count == moving.loads.count;
        const Index first = is_shared ? moving.loads.parts.of(i) * moving.loads.count : 0;
        for (int k = 0; k < moving.direction_count; ++k)
          x[i] += moving.loads.weight(first + k) * widened(moving.direction(k)[i]).v;
      });
    }
    return false;
  }

  /// As TermSum::evaluate, for the Lagrangian at the positions that were last restored.
  template <class Sum>
  void evaluate(const Sum& terms, const Views views, EvaluationTotals* totals,
                const GradientReceiver receiver) {
    const Array<Vec3> of_terms(backend_, vertex_count());
    Vec3* gradient = of_terms.data();
    terms.evaluate(views, totals, GradientKeeper{gradient});
    multipliers_ = multipliers_for(gradient);
    // Makes up for what `restore` has left, which would drown the last gains.
    double correction = 0;
    for (std::size_t place = 0; place < values_.size(); ++place)
      correction += multipliers_[place] * excess(place);
    const Restraint balancing = restraint(multipliers_);
    sum_into(backend_, &totals->received, mesh_.surface.vertex_count, [=] FLO_KERNEL(Index i) {
      if (i == 0) totals->of_stars += correction;
      return receiver(i,
                      balancing.loads.count == 0 ? gradient[i] : gradient[i] + balancing.force_at(views, i));
    });
  }

  /// Those that would balance another gradient. On a sphere any pressure has a tension that balances it, so
  /// there a reading has no pressure.
  [[nodiscard]] std::vector<double> multipliers_for(const Vec3* gradient, bool is_reading = false) const {
    std::vector<double> slopes(values_.size());
    for (int k = 0; k < width_; k += 2) {
      const std::vector<Sums<2>> rates = rates_along(backend_, mesh_.surface, gradient, arrays(), k);
      for (std::size_t part = 0; part < rates.size(); ++part) {
        for (int j = k; j < std::min(k + 2, width_); ++j)
          slopes[(width_ == size_ ? part * size_ : 0) + j] -= rates[part][j - k];
      }
    }
    return solved(slopes, /*is_transposed=*/true, is_reading);
  }

  /// Adds the gradient of the quantities at any positions, with these weights.
  void add_forces(const Views views, const std::vector<double>& weights, Vec3* gradient) {
    if (size_ == 0) return;
    const Array<Vec3> of_functions(backend_, gradients_.size());
    for (int k = first_function_; k < size_; ++k)
      quantities_[k].function(views.x, of_functions.data() + (k - first_function_) * vertex_count());
    Restraint pushing = restraint(weights);
    pushing.gradients = of_functions.data();
    backend_.for_each(mesh_.surface.vertex_count,
                      [=] FLO_KERNEL(Index i) { gradient[i] += pushing.force_at(views, i); });
  }

  /// The sum of the lengths of a function's gradient: how much a move of 1 could change it.
  [[nodiscard]] double reach_of(int k) const {
    const Vec3* gradient = gradients_.data() + (k - first_function_) * vertex_count();
    return sum<double>(backend_, mesh_.surface.vertex_count,
                       [=] FLO_KERNEL(Index i) { return norm(gradient[i]); });
  }

  /// Sets the values and their rates, for the positions x.
  void measure(const Vec3* x) {
    const Restraint own = arrays();
    const auto keep = [&](std::size_t part, int m, int k, double rate) {
      if (k < width_) rates_[(part * size_ + m) * width_ + k] = rate;
    };
    const Array<MeasurePair> totals(backend_, mesh_.components.size());
    for (int m = 0; m < first_function_; m += 2) {
      const Measure second = m + 1 < size_ ? quantities_[m + 1].measure : Measure{};
      for (int k = 0; k < width_; k += 2) {
        sum_over_faces(backend_, mesh_.surface, totals.data(),
                       MeasurePass{mesh_.surface.connectivity.faces.data(), x, own.loads.swept_from,
                                   quantities_[m].measure, second, own.direction(k), own.direction(k + 1)});
        const std::vector<MeasurePair> found = downloaded(backend_, totals);
        for (std::size_t part = 0; part < found.size(); ++part) {
          for (int j = m; j < std::min(m + 2, first_function_); ++j) {
            const bool is_swept = own.loads.swept_from != nullptr && kind(j) == Measure::Kind::volume;
            values_[part * size_ + j] = found[part][j - m] + (is_swept ? mesh_.components[part].volume : 0);
            for (int step = 0; step < 2; ++step) keep(part, j, k + step, found[part][2 + 2 * (j - m) + step]);
          }
        }
      }
    }
    for (int m = first_function_; m < size_; ++m) {
      Vec3* gradient = gradients_.data() + (m - first_function_) * vertex_count();
      values_[m] = quantities_[m].function(x, gradient);
      for (int k = 0; k < width_; k += 2) {
        const std::vector<Sums<2>> of_parts = rates_along(backend_, mesh_.surface, gradient, own, k);
        const Sums<2> rates = std::accumulate(of_parts.begin(), of_parts.end(), Sums<2>{});
        for (int step = 0; step < 2; ++step) keep(0, m, k + step, rates[step]);
      }
    }
  }

 private:
  [[nodiscard]] std::size_t vertex_count() const { return mesh_.surface.vertex_count; }
  [[nodiscard]] Measure::Kind kind(std::size_t place) const {
    return quantities_[place % size_].measure.kind;
  }
  [[nodiscard]] const std::optional<double>& goal(std::size_t place) const {
    return quantities_[place % size_].goals[place / size_];
  }

  [[nodiscard]] bool is_freed(std::size_t place) const {
    return freed_ == Freed::all || (freed_ == Freed::volume && kind(place) == Measure::Kind::volume);
  }

  [[nodiscard]] double excess(std::size_t place) const {
    return is_held(place) ? values_[place] - (starts_[place] + share_ * (*goal(place) - starts_[place])) : 0;
  }

  [[nodiscard]] double unit_of(std::size_t place) const {
    const double area = mesh_.components[place / size_].area;
    if (kind(place) != Measure::Kind::other)
      return kind(place) == Measure::Kind::area ? area : sphere_volume(area);
    if (!goal(place)) return 1;
    return std::max({reach_of(static_cast<int>(place)), std::abs(*goal(place) - starts_[place]), 1e-300});
  }

  /// The weights of the force to which direction k responds. Beside a held area, the volume's is that of the
  /// reduced volume, which stays apart from the area's on a sphere.
  [[nodiscard]] std::vector<double> force_of(int direction) const {
    std::vector<double> weights(values_.size());
    const int k = direction % size_;
    const bool follows_area = k == 1 && kind(1) == Measure::Kind::volume;
    for (std::size_t first = direction - k; first < weights.size(); first += width_) {
      weights[first + k] = goal(first + k) ? 1 : 0;
      if (follows_area && goal(first) && goal(first + 1) && mesh_.components[first / size_].is_closed)
        weights[first] = -1.5 * values_[first + 1] / values_[first];
    }
    return weights;
  }

  /// The lengths along the directions that change the quantities by `right`, or the transposed system's
  /// solution.
  [[nodiscard]] std::vector<double> solved(std::vector<double> right, bool is_transposed,
                                           bool is_reading = false) const {
    std::vector<double> matrix(std::size_t{1} * width_ * width_);
    std::vector<bool> is_chosen(width_);
    for (std::size_t first = 0; first < right.size(); first += width_) {
      for (int m = 0; m < width_; ++m) {
        is_chosen[m] = is_held(first + m) && !(is_reading && is_volume_of_sphere(first + m));
        for (int k = 0; k < width_; ++k)
          matrix[is_transposed ? k * width_ + m : m * width_ + k] = rates_[(first + m) * width_ + k];
      }
      std::vector<double> own(&right[first], &right[first] + width_);
      solve_chosen(matrix, own, is_chosen);
      std::copy(own.begin(), own.end(), &right[first]);
    }
    return right;
  }

  [[nodiscard]] Restraint arrays() const {
    const Surface& surface = mesh_.surface;
    return {{measures_.data(),
             size_,
             weights_.data(),
             {},
             surface.parts(),
             surface.is_closed() ? nullptr : surface.rest.data(),
             has_domains_},
            surface.vertex_count,
            directions_.data(),
            width_,
            gradients_.data(),
            first_function_};
  }

  /// It is valid until the next call.
  Restraint restraint(const std::vector<double>& weights) {
    Restraint result = arrays();
    if (weights_.empty()) {
      std::copy(weights.begin(), weights.end(), result.loads.few_weights.item);
    } else {
      backend_.upload(weights_.data(), weights.data(), weights.size() * sizeof(double));
    }
    return result;
  }

  Backend& backend_;
  const Discretization& mesh_;
  const std::uint8_t* held_;
  std::vector<HeldQuantity> quantities_;
  int size_;
  int first_function_ = 0;
  bool has_domains_ = false;
  Freed freed_ = Freed::nothing;
  double share_ = 0;
  double tolerance_ = finest_tolerance;
  std::vector<double> values_;
  /// The number of directions, and of the unknowns of one system.
  int width_;
  /// Of each value along each direction.
  std::vector<double> rates_;
  std::vector<double> multipliers_;
  std::vector<double> starts_;
  std::vector<double> units_;
  Array<double> weights_;
  Array<Measure> measures_;
  /// They are 0 until the first refresh.
  Array<Float4> directions_;
  Array<Vec3> gradients_;
};

}  // namespace flo::detail
