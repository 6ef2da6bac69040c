// What the terms that are made from a user's lambda share. Their stiffness comes from how its derivatives
// change under a few small probes.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

#include "flo/detail/descent/energy.hpp"
#include "flo/detail/engine/engine.hpp"
#include "flo/terms/elements.hpp"

namespace flo::detail {

/// A probe moves by this share of the element's size. A smaller one would drown in rounding far from the
/// origin.
inline constexpr double probe_share = 1e-3;

/// Runs the lambda where the back end's arrays are.
template <class Backend>
class Sampler {
 public:
  /// `vertices` has the corners of the `count` elements, unless those are vertices.
  Sampler(Backend& backend, const Discretization& mesh, terms::Elements term, const Index* vertices,
          Index count, int variables)
      : backend_(backend), term_(std::move(term)), count_(count), variables_(variables) {
    const Surface& surface = mesh.surface;
    const std::size_t columns = term_.data_columns;
    if (term_.data.size() != columns * mesh.caller.vertex_count) {
      throw InputError("the term's data has " + std::to_string(term_.data.size() / columns) +
                       " rows, but the mesh has " + std::to_string(mesh.caller.vertex_count) + " vertices");
    }
    std::vector<double> data;
    for (const Index source : downloaded(backend, surface.source_vertices))
      data.insert(data.end(), term_.data.data() + source * columns,
                  term_.data.data() + (source + 1) * columns);
    term_.data = {};
    std::vector<Vec3> rest = downloaded(backend, surface.rest);
    for (Vec3& p : rest) p = mesh.caller.frame.to_caller(p);
    const std::size_t size = surface.vertex_count;
    fixed_ = {count,
              {nullptr, variables},
              {nullptr, variables},
              nullptr,
              place(vertices, vertices == nullptr ? 0 : std::size_t{1} * count * variables / 3),
              place(surface.source_faces.data(), surface.source_faces.size()),
              place(surface.source_vertices.data(), size),
              place(surface.border.data(), size),
              place(uploaded(backend, rest).data(), size),
              place(uploaded(backend, data).data(), data.size()),
              term_.data_columns};
  }

  /// Whether each evaluation must pass through the host.
  static bool is_relayed(const terms::Elements& term) { return is_on_gpu && !term.on_gpu; }

  [[nodiscard]] Array<double> room() const { return {backend_, std::size_t{1} * count_ * variables_}; }

  /// The derivatives by the variables, and then the values.
  [[nodiscard]] Array<double> results_of(const Array<double>& variables) const {
    Array<double> results(backend_, variables.size() + count_);
    Samples all = fixed_;
    const auto point_at = [&](double* given, double* found) {
      all.variables.values = given;
      all.slopes.values = found;
      all.values = found + variables.size();
    };
    point_at(variables.data(), results.data());
    if (count_ == 0) return results;
    if constexpr (!is_on_gpu) {
      backend_.for_each_costly((count_ + chunk - 1) / chunk, Chunks{&term_, &all});
    } else if (term_.on_gpu) {
      backend_.launch([&](void* stream) { term_.on_gpu(all, stream); });
    } else {
      std::vector<double> given = downloaded(backend_, variables);
      std::vector<double> found(results.size());
      point_at(given.data(), found.data());
      term_.on_host(all, 0, count_);
      backend_.upload(results.data(), found.data(), found.size() * sizeof(double));
    }
    return results;
  }

  /// Of variables, or of the derivatives among results.
  [[nodiscard]] Table table(const Array<double>& numbers) const { return {numbers.data(), variables_}; }

  void add_values(const Array<double>& results, double weight, double* value) const {
    const Array<double> own(backend_, 1);
    const double* total = own.data();
    const double* values = results.data() + (results.size() - count_);
    sum_into(backend_, own.data(), count_, [=] FLO_KERNEL(Index e) { return values[e]; });
    backend_.for_each(1, [=] FLO_KERNEL(Index) { *value += weight * *total; });
  }

 private:
  static constexpr bool is_on_gpu = std::is_same_v<Backend, CudaBackend>;
  static constexpr Index chunk = 16;

  struct Chunks {
    const terms::Elements* term;
    const Samples* all;

    void operator()(Index k) const { term->on_host(*all, k * chunk, lesser((k + 1) * chunk, all->count)); }
  };

  /// A copy of one of the back end's arrays, where the lambda runs.
  template <class T>
  const T* place(const T* values, std::size_t count) {
    const auto* bytes = reinterpret_cast<const std::byte*>(values);
    Array<std::byte> copy = copied(backend_, bytes, count * sizeof(T));
    return reinterpret_cast<const T*>(is_relayed(term_)
                                          ? on_host_.emplace_back(downloaded(backend_, copy)).data()
                                          : kept_.emplace_back(std::move(copy)).data());
  }

  Backend& backend_;
  terms::Elements term_;
  Index count_;
  int variables_;
  KeptArrays kept_;
  std::vector<std::vector<std::byte>> on_host_;
  Samples fixed_{};
};

/// The variables and the results, before and after a probe.
struct Response {
  Table variables;
  Table results;
  Table moved;
  Table moved_results;

  [[nodiscard]] FLO_HD Vec3 change(Index e, int k) const {
    const Vec3 before = results.vector(e, k);
    const Vec3 change = moved_results.vector(e, k) - before;
    // Less is rounding, which would cost the metric as much as real springs.
    return dot(change, change) > 1e-20 * dot(before, before) ? change : Vec3{};
  }

  /// The second derivative along the probe, if it moved `probe_share` of a unit.
  [[nodiscard]] FLO_HD double stiffness(Index e, int count) const {
    double total = 0;
    for (int k = 0; k < count; ++k)
      total += (moved_results.at(e, k) - results.at(e, k)) * (moved.at(e, k) - variables.at(e, k));
    return total / (probe_share * probe_share);
  }
};

}  // namespace flo::detail
