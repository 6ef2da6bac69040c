// A weighted list of terms that is chosen at run time.
#pragma once

#include <cstddef>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "flo/detail/descent/binding.hpp"
#include "flo/detail/descent/stiffness.hpp"
#include "flo/types/dual.hpp"

namespace flo::detail {

/// A term that takes passes of its own.
class SeparateTerm {
 public:
  SeparateTerm() = default;
  SeparateTerm(const SeparateTerm&) = delete;
  SeparateTerm& operator=(const SeparateTerm&) = delete;
  virtual ~SeparateTerm() = default;

  /// Adds to a value and a gradient in the back end's memory. The value is NaN unless all of them are finite.
  virtual void add(const Views& views, double weight, double* value, Vec3* gradient) = 0;
  virtual void stiffen(const Views& views, double weight, Stiffness& stiffness) = 0;

  [[nodiscard]] virtual bool has_springs() const { return true; }

  // The rest is for a term that follows a descent, as contact does.

  virtual void start_at(const Vec3* /*x*/) {}
  /// The share of a straight move that it allows.
  virtual double free_share(const Vec3* /*from*/, const Vec3* /*to*/) { return 1; }
  /// May fit itself to the positions. Returns whether that has changed its value there.
  virtual bool refresh(const Vec3* /*x*/) { return false; }
  /// How much its value has risen by such changes since the last call.
  virtual double take_jump() { return 0; }
  /// Whether it should be refreshed often.
  [[nodiscard]] virtual bool is_changeable() const { return false; }
};

template <class Backend, class Receive>
void hand_over(Backend& backend, Index count, const GradientParts<double> gradient, double* total,
               Receive receive) {
  sum_into(backend, total, count, [=] FLO_KERNEL(Index i) { return receive(i, gradient(i)); });
}

struct GradientKeeper {
  Vec3* gradient;

  FLO_HD double operator()(Index i, Vec3 own) const {
    gradient[i] = own;
    return 0;
  }
};

/// Some of an Energy's terms, ready to be evaluated. They must outlive it.
template <class Backend, class Terms>
struct TermSum {
  Backend* backend;
  const Discretization* mesh;
  Terms fused;
  Array<std::byte> kernels;
  std::vector<std::pair<SeparateTerm*, double>> separate;

  /// Does not wait for the back end. `totals->facets` must be those of the views. Hands each vertex's
  /// gradient to receive(i, gradient), which returns a number to be summed.
  template <class Receive>
  void evaluate(const Views& views, EvaluationTotals* totals, Receive receive) const {
    const GradientStorage<double> gradient = differentiate(*backend, mesh->surface, views, fused, totals);
    for (const auto& [term, weight] : separate)
      term->add(views, weight, &totals->of_stars, gradient.parts().direct);
    hand_over(*backend, mesh->surface.vertex_count, gradient.parts(), &totals->received, receive);
  }

  /// The gradient may be null.
  double value_at(const Vec3* x, Vec3* gradient = nullptr) const {
    const Posed<double> posed(*backend, *mesh, x);
    const Array<Vec3> unused(*backend, gradient == nullptr ? mesh->surface.vertex_count : 0);
    evaluate(posed.views, posed.totals.data(),
             GradientKeeper{gradient == nullptr ? unused.data() : gradient});
    return fetch(*backend, posed.totals.data()).value();
  }

  [[nodiscard]] Stiffness stiffness(const Views& views) const {
    bool has_springs = fused.template has<Sees::springs>();
    for (const auto& [term, weight] : separate) has_springs = has_springs || term->has_springs();
    Stiffness result = stiffness_of(*backend, mesh->surface, views, fused, has_springs);
    for (const auto& [term, weight] : separate) term->stiffen(views, weight, result);
    return result;
  }

  /// The Hessian of the fused terms at x, times a direction. It is exact: the gradient is taken in Duals.
  void multiply_fused(const Vec3* x, const Vec3* direction, Vec3* product) const {
    const Index count = mesh->surface.vertex_count;
    const Array<Vector3<Dual<1>>> all_moving(*backend, count);
    Vector3<Dual<1>>* moving = all_moving.data();
    backend->for_each(count,
                      [=] FLO_KERNEL(Index i) { moving[i] = x[i] + Dual<1>::variable(0, 0) * direction[i]; });
    const Posed<Dual<1>> posed(*backend, *mesh, moving);
    const GradientStorage<Dual<1>> storage =
        differentiate(*backend, mesh->surface, posed.views, fused, posed.totals.data());
    const GradientParts<Dual<1>> gradient = storage.parts();
    backend->for_each(count, [=] FLO_KERNEL(Index i) {
      const Vector3<Dual<1>> own = gradient(i);
      product[i] = {own.x.slopes[0], own.y.slopes[0], own.z.slopes[0]};
    });
  }
};

template <class Backend, class Terms>
class Energy;

/// The built-in terms that it can hold are those of the kernels.
template <class Backend, class... Kernels>
class Energy<Backend, TermList<Kernels...>> {
 public:
  using Sum = TermSum<Backend, TermList<Kernels...>>;

  /// The mesh must outlive this.
  Energy(Backend& backend, const Discretization& mesh) : backend_(backend), mesh_(mesh) {}

  /// Binds a term at the positions x, and returns its number.
  template <class Term>
  std::size_t add(const Term& term, double weight, const Vec3* x) {
    entries_.push_back(bound(term, weight, x));
    return entries_.size() - 1;
  }

  std::size_t add(std::unique_ptr<SeparateTerm> term, double weight) {
    entries_.push_back({std::move(term), weight, {}});
    return entries_.size() - 1;
  }

  /// This ends the life of the sums that hold the old one.
  template <class Term>
  void replace(std::size_t number, const Term& term, double weight, const Vec3* x) {
    entries_[number] = bound(term, weight, x);
  }

  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] double weight(std::size_t number) const { return entries_[number].weight; }
  void set_weight(std::size_t number, double weight) { entries_[number].weight = weight; }

  [[nodiscard]] Sum sum() const {
    return sum([&](std::size_t number) { return weight(number); });
  }

  /// With other weights.
  [[nodiscard]] Sum sum(const std::function<double(std::size_t)>& weight_of) const {
    Sum result{&backend_, &mesh_, {}, Array<std::byte>(backend_, size() * sizeof(Entry) + 1), {}};
    std::vector<std::byte> packed;
    (pack<Kernels>(weight_of, packed, result), ...);
    backend_.upload(result.kernels.data(), packed.data(), packed.size());
    for (std::size_t number = 0; number < size(); ++number) {
      const auto* term = std::get_if<std::unique_ptr<SeparateTerm>>(&entries_[number].kernel);
      if (term != nullptr && weight_of(number) != 0)
        result.separate.emplace_back(term->get(), weight_of(number));
    }
    return result;
  }

  /// One term, at a weight of 1.
  [[nodiscard]] Sum alone(std::size_t chosen) const {
    return sum([&](std::size_t number) { return number == chosen ? 1.0 : 0.0; });
  }

 private:
  struct Entry {
    std::variant<std::unique_ptr<SeparateTerm>, Kernels...> kernel;
    double weight;
    KeptArrays arrays;
  };

  template <class Term>
  Entry bound(const Term& term, double weight, const Vec3* x) const {
    static_assert((std::is_same_v<Term, typename Kernels::Term> || ...),
                  "the list has no kernel for this term");
    Entry entry{{}, weight, {}};
    Binding<Backend> binding(backend_, mesh_, x, entry.arrays);
    (bind_if_suited<Kernels>(term, binding, entry), ...);
    return entry;
  }

  template <class Kernel, class Term>
  static void bind_if_suited(const Term& term, Binding<Backend>& binding, Entry& entry) {
    if constexpr (std::is_same_v<Term, typename Kernel::Term>) entry.kernel = Kernel(term, binding);
  }

  template <class Kernel>
  void pack(const std::function<double(std::size_t)>& weight_of, std::vector<std::byte>& packed,
            Sum& result) const {
    static_assert(alignof(Kernel) == alignof(double) && std::is_trivially_copyable_v<Kernel>);
    KernelRun<Kernel>& run = result.fused;
    run.items = reinterpret_cast<const Kernel*>(result.kernels.data() + packed.size());
    for (std::size_t number = 0; number < size(); ++number) {
      const Kernel* found = std::get_if<Kernel>(&entries_[number].kernel);
      if (found == nullptr || weight_of(number) == 0) continue;
      Kernel kernel = *found;
      kernel.weight = weight_of(number);
      packed.resize(packed.size() + sizeof(Kernel));
      std::memcpy(packed.data() + packed.size() - sizeof(Kernel), &kernel, sizeof(Kernel));
      ++run.count;
    }
  }

  Backend& backend_;
  const Discretization& mesh_;
  std::vector<Entry> entries_;
};

}  // namespace flo::detail
