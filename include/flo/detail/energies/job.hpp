#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "flo/detail/energies/evaluator.hpp"
#include "flo/detail/energies/kernels.hpp"
#include "flo/detail/energies/preconditioner.hpp"
#include "flo/detail/surface/loading.hpp"

namespace flo::detail {
namespace energies {

struct VertexOfCorner {
  const Index* vertices;

  FLO_HD Index operator()(Index corner) const { return vertices[corner]; }
};

template <class Backend>
class EnergiesEngine final : public Evaluator {
 public:
  EnergiesEngine(const Placement& placement, const MeshView& mesh)
      : backend_(placement), device_(backend_.reaches(placement.cuda_device) ? placement.cuda_device : -1) {
    [[maybe_unused]] const auto scope = backend_.enter();
    reference_ = import_rows<Vec3>(backend_, mesh.positions);
    faces_ = import_rows<Face>(backend_, mesh.triangles);
    if (count_flaws(backend_, reference_, faces_).fatal > 0)
      check_mesh(HostMesh{downloaded(backend_, reference_), downloaded(backend_, faces_)}.view());
    report_.device = backend_.name();
    report_.vertices = static_cast<Index>(reference_.size());
    report_.triangles = static_cast<Index>(faces_.size());
    report_.status = Status::converged;
    corners_ = group_by(backend_, 3 * report_.triangles, report_.vertices,
                        VertexOfCorner{reinterpret_cast<const Index*>(faces_.data())});
    // Into the gap that the grouping has left, so that the free memory is in one piece.
    corners_.items = copied(backend_, corners_.items.data(), corners_.items.size());
    is_interior_ = Array<std::uint8_t>(backend_, report_.vertices);
    template_ = {report_.vertices,      report_.triangles,   faces_.data(),     corners_.offsets.data(),
                 corners_.items.data(), is_interior_.data(), reference_.data(), 0};
    mark_interior(backend_, template_, is_interior_.data());
    template_.reference_area = area_of_reference(backend_, template_);
  }

  Report& report() override { return report_; }

  void write_positions(const View<double>& positions) override {
    [[maybe_unused]] const auto scope = backend_.enter();
    export_rows(backend_, reference_, positions);
  }

  void evaluate(const EnergyArrays& arrays) override {
    if (rows_of_all(arrays.layout) == 0) return;
    [[maybe_unused]] const auto scope = backend_.enter();
    const EnergyLayout& layout = arrays.layout;
    const Reachable<Backend> positions(backend_, layout, arrays.positions, 3 * reference_.size());
    const Reachable<Backend> weights(backend_, layout, arrays.weights, 4);
    const Reals x = positions.read();
    if (arrays.velocities != nullptr) {
      if (arrays.gradients != nullptr && arrays.weights == nullptr)
        throw OptionError("a Hessian's product needs weights");
      const Reachable<Backend> velocities(backend_, layout, arrays.velocities, 3 * reference_.size());
      const Reachable<Backend> weight_rates(backend_, layout, arrays.weight_rates, 4);
      evaluate_as(arrays, InMotion{x, weights.read(), velocities.read(), weight_rates.read()});
    } else if (layout.is_single) {
      evaluate_as(arrays, AtRest<float>{static_cast<const float*>(x.data), weights.read()});
    } else {
      evaluate_as(arrays, AtRest<double>{static_cast<const double*>(x.data), weights.read()});
    }
  }

  void write_triangles(Index* triangles) override {
    [[maybe_unused]] const auto scope = backend_.enter();
    backend_.download(triangles, faces_.data(), faces_.size() * sizeof(Face));
  }

  void precondition(const EnergyLayout& layout, const void* gradients, double length, void* moves) override {
    if (!(length >= 1e-6 && length <= 100))
      throw OptionError("the preconditioner's length must be from 1e-6 to 100");
    const std::size_t rows = rows_of_all(layout);
    if (rows == 0) return;
    [[maybe_unused]] const auto scope = backend_.enter();
    prepare_solvers(length);
    const Reachable<Backend> given(backend_, layout, gradients, 3 * reference_.size());
    const Reachable<Backend> found(backend_, layout, moves, 3 * reference_.size());
    const Reals forces = given.read();
    backend_.clear(found.reals().data, 3 * rows * (layout.is_single ? sizeof(float) : sizeof(double)));
    const Array<SolveTally> tally = zeros<SolveTally>(backend_, 1);
    for (std::size_t first = 0; first < rows; first += reference_.size()) {
      for (const Component& part : components_)
        smooth_twice(backend_, *part.surface, part.solver, {forces, first}, {found.reals(), first},
                     tally.data());
    }
    found.write_back();
    if (fetch(backend_, tally.data()).unfinished > 0)
      throw InputError("the preconditioner did not converge; slivers in the reference are the usual cause");
  }

 private:
  struct Component {
    const Surface* surface;
    Solver solver;
  };

  template <class Input>
  void evaluate_as(const EnergyArrays& arrays, const Input& input) {
    constexpr bool is_at_rest = !std::is_same_v<Input, InMotion>;
    const EnergyLayout& layout = arrays.layout;
    const Index rows = rows_of_all(layout);
    const Reachable<Backend> values(backend_, layout, arrays.values, 4);
    const Reachable<Backend> gradients(backend_, layout, arrays.gradients, 3 * reference_.size());
    const Array<typename Input::Adjoint> adjoints(backend_, arrays.gradients != nullptr ? rows : 0);
    const Array<Sums<5>> sums(backend_, layout.meshes);
    backend_.reduce_each(layout.meshes, report_.vertices, Sums<5>{},
                         StarSums<Input>{template_, input, arrays.values != nullptr, adjoints.data()}, Plus{},
                         sums.data());
    if (arrays.values != nullptr)
      backend_.for_each(layout.meshes, ValueWriter{sums.data(), values.reals(), is_at_rest ? 1 : 0});
    if (arrays.gradients != nullptr && arrays.weights != nullptr) {
      backend_.for_each_costly(
          rows, GradientWriter<Input, true>{template_, input, adjoints.data(), gradients.reals()});
    } else if constexpr (is_at_rest) {
      if (arrays.gradients != nullptr)
        backend_.for_each_costly(
            rows, GradientWriter<Input, false>{template_, input, adjoints.data(), gradients.reals()});
    }
    values.write_back();
    gradients.write_back();
    check_finite(downloaded(backend_, sums));
  }

  [[nodiscard]] Index rows_of_all(const EnergyLayout& layout) const {
    const std::int64_t rows = std::int64_t{layout.meshes} * report_.vertices;
    if (rows < 0 || rows > 10 * std::int64_t{max_vertices})
      throw OptionError("a batch may have at most 1e9 vertices in all");
    return static_cast<Index>(rows);
  }

  static void check_finite(const std::vector<Sums<5>>& of_meshes) {
    for (std::size_t member = 0; member < of_meshes.size(); ++member) {
      const Sums<5>& sums = of_meshes[member];
      if (sums[4] == 0 && std::isfinite(sums[0] + sums[2] + sums[3])) continue;
      throw InputError("the positions" + (of_meshes.size() > 1 ? " of mesh " + std::to_string(member) : "") +
                       " are not finite, or too large");
    }
  }

  /// On demand, since they take several times the memory of all the rest.
  void prepare_solvers(double length) {
    if (length == length_) return;
    length_ = 0;
    if (loaded_.surfaces.empty()) {
      loaded_ =
          load(backend_, {{&reference_.data()->x, report_.vertices, 3, 1, device_},
                          {reinterpret_cast<const Index*>(faces_.data()), report_.triangles, 3, 1, device_}});
    }
    if (components_.empty()) {
      std::deque<Component> all;
      for (const Surface& surface : loaded_.surfaces) {
        if (surface.has_area) all.push_back({&surface, build_solver(backend_, surface.laplacian())});
      }
      components_.swap(all);
    }
    for (const Component& part : components_)
      prepare_shifted(backend_, part.solver,
                      {1 / (length * length), part.surface->rest_mass.data(), nullptr});
    length_ = length;
  }

  Backend backend_;
  /// As in View, for the back end's own arrays.
  int device_;
  Array<Vec3> reference_;
  Array<Face> faces_;
  Buckets corners_;
  Array<std::uint8_t> is_interior_;
  Template template_{};
  LoadedMesh loaded_;
  std::deque<Component> components_;
  /// What the solvers are prepared for.
  double length_ = 0;
  Report report_;
};

}  // namespace energies

template <>
struct Job<EnergiesRequest> {
  template <class Backend>
  static std::unique_ptr<Engine> start(const Placement& placement, const MeshView& mesh,
                                       const EnergiesRequest& /*request*/) {
    // Two chunks hold the mesh, and the workspace for one set of floats.
    Placement snug = placement;
    snug.chunk_bytes = (std::size_t{1} << 19) + 33 * mesh.positions.rows + 12 * mesh.triangles.rows;
    return std::make_unique<energies::EnergiesEngine<Backend>>(snug, mesh);
  }
};

}  // namespace flo::detail
