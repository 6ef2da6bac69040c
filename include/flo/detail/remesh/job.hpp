// The job that remeshes, and what it reports.
#pragma once

#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "flo/detail/core/stopwatch.hpp"
#include "flo/detail/remesh/carry.hpp"
#include "flo/detail/remesh/remade.hpp"
#include "flo/remesh.hpp"

namespace flo::detail {
namespace remeshing {

inline Plan plan_for(const RemeshOptions& options, const Input& input) {
  // With a length, the result strays by at most this share of it.
  constexpr double tolerance_per_length = 0.36;
  constexpr double finest_share = 1.0 / 16;
  Plan plan;
  plan.most_vertices = max_remeshed_vertices;
  if (options.crease) plan.crease = *options.crease * degree;
  if (const std::optional<Adaptation>& own = options.adaptation) {
    plan.rule = {input.shrink * own->least, input.shrink * own->most, 0, own->angle};
    plan.tolerance =
        own->is_curved || !own->patch_lengths.empty() ? 0 : tolerance_per_length * plan.rule.most;
    for (const double length : own->patch_lengths)
      plan.patch_lengths.push_back(static_cast<float>(input.shrink * length));
    if (own->is_curved || !own->patch_lengths.empty()) plan.crease = pi;
    plan.is_curved = own->is_curved;
    plan.is_gentle = own->is_gentle;
    plan.most_vertices = own->most_vertices;
    if (own->is_curved && own->patch_lengths.empty()) plan.rounds = 3;
  } else if (options.tolerance) {
    plan.tolerance = input.shrink * *options.tolerance;
    const double most = std::sqrt(input.area) / 8;
    plan.rule = {lesser(plan.tolerance, finest_share * most), most, plan.tolerance};
  } else {
    plan.vertices = options.vertices.value_or(0);
    const double length = options.length     ? input.shrink * *options.length
                          : options.vertices ? std::sqrt(input.area / (0.8660254037844386 * plan.vertices))
                                             : input.mean_edge;
    // Floats hold the sizes.
    plan.rule.most = lesser(greater(length, 1e-30), 1e3);
    plan.rule.least = finest_share * lesser(plan.rule.most, std::sqrt(input.area));
    // Who asks for a number wants that rather than every detail.
    plan.tolerance = (options.vertices ? 1.5 : 1) * tolerance_per_length * plan.rule.most;
  }
  return plan;
}

struct EdgeFigures {
  double least_roundness;
  double total_length;
  double edges;
  double frozen_faces;

  FLO_HD friend EdgeFigures operator+(const EdgeFigures& a, const EdgeFigures& b) {
    return {lesser(a.least_roundness, b.least_roundness), a.total_length + b.total_length, a.edges + b.edges,
            a.frozen_faces + b.frozen_faces};
  }
};

template <class Backend>
EdgeFigures edge_figures(Backend& backend, const EditableArrays& arrays) {
  const Editable mesh = arrays.view();
  const auto of_face = [=] FLO_KERNEL(Index f) {
    const Triple<Vec3> p = mesh.corners(f);
    EdgeFigures own{roundness(p[0], p[1], p[2]), 0, 0, mesh.is_face_frozen(f) ? 1.0 : 0};
    for (Index h = 3 * f; h < 3 * f + 3; ++h) {
      if (mesh.leads(h)) own.total_length += norm(mesh.way(h)), ++own.edges;
    }
    return own;
  };
  return reduce(backend, arrays.face_count, EdgeFigures{1, 0, 0, 0}, of_face, Plus{});
}

/// The positions times a factor, followed by those copies.
template <class Backend>
Array<Vec3> scaled(Backend& backend, const Array<Vec3>& positions, Index count, double factor,
                   const std::vector<Index>& copies = {}) {
  const Array<Index> all_originals = uploaded(backend, copies);
  Array<Vec3> result(backend, count + copies.size());
  const Vec3* from = positions.data();
  const Index* originals = all_originals.data();
  Vec3* to = result.data();
  backend.for_each(static_cast<Index>(result.size()),
                   [=] FLO_KERNEL(Index i) { to[i] = factor * from[i < count ? i : originals[i - count]]; });
  return result;
}

template <class Backend>
class RemeshJob final : public Engine {
 public:
  RemeshJob(const Placement& placement, const MeshView& mesh, const RemeshOptions& options)
      : backend_(placement), interrupt_(options.interrupt), arrays_(options.arrays) {
    [[maybe_unused]] const auto scope = backend_.enter();
    const Stopwatch stopwatch;
    input_ = load_input(backend_, mesh, options.held, options.weld);
    check_rows(arrays_, mesh);
    plan_ = plan_for(options, input_);
    is_adapting_ = options.adaptation.has_value();
    if (!arrays_.empty()) {
      callers_faces_ = downloaded(backend_, import_rows<Face>(backend_, mesh.triangles));
      std::vector<std::uint64_t> keys = corner_keys(arrays_, callers_faces_);
      std::vector<std::uint64_t> own;
      for (const Index corner : input_.corners) own.push_back(keys[corner]);
      keys_ = uploaded(backend_, own.empty() ? keys : own);
    }
    remesher_.emplace(backend_, input_, keys_.data(), plan_);
    positions_ = scaled(backend_, input_.x, input_.vertex_count(), 1 / input_.shrink);
    report_.device = backend_.name();
    report_.vertices = static_cast<Index>(mesh.positions.rows);
    report_.triangles = static_cast<Index>(mesh.triangles.rows);
    report_.energy = report_.energy_before = willmore_energy(backend_, remesher_->mesh());
    if (const Index dropped = report_.triangles - input_.face_count(); dropped > 0)
      report_.warnings.push_back(std::to_string(dropped) +
                                 " triangles are left out, which repeat another or name a vertex twice");
    report_.seconds.setup = stopwatch.seconds();
  }

  bool step() override {
    if (report_.status != Status::running) return false;
    [[maybe_unused]] const auto scope = backend_.enter();
    const Stopwatch stopwatch;
    try {
      const InterruptScope interruptible(interrupt_);
      remesh();
      const InterruptScope uninterrupted(nullptr);
      conclude();
    } catch (const Interrupted&) {
      report_.status = Status::cancelled;
      report_.reason = cancellation;
    } catch (const TooManyVertices& excess) {
      report_.status = Status::stalled;
      report_.reason = "the result would have about " + short_text(std::round(excess.count)) +
                       " vertices, but the limit is " + std::to_string(plan_.most_vertices);
      if (!is_adapting_) throw InputError(report_.reason + "; ask for longer edges");
    }
    report_.seconds.steps += stopwatch.seconds();
    return false;
  }

  void write_positions(const View<double>& positions) override {
    [[maybe_unused]] const auto scope = backend_.enter();
    export_rows(backend_, positions_, positions);
  }

  bool allow_for(const Rounding& round) override {
    if (!made_) return false;
    [[maybe_unused]] const auto scope = backend_.enter();
    std::vector<Vec3> stored = downloaded(backend_, positions_);
    round(stored);
    const Array<Vec3> x = scaled(backend_, uploaded(backend_, stored), report_.vertices, input_.shrink);
    const CrossingSearch<Backend> search(backend_, x.data(), remesher_->mesh().vertex_count,
                                         remesher_->faces());
    if (!remesher_->new_among(search.find(x.data()), x.data()).empty()) {
      report_.status = Status::stalled;
      report_.reason = crossing_in_floats;
    }
    return false;
  }

  const NewMesh* new_mesh() override { return made_ ? &*made_ : nullptr; }
  Report& report() override { return report_; }

 private:
  /// Where smaller triangles do not part two sheets, the input's own are kept, over an ever wider area.
  void remesh() {
    for (double edges = 1;; edges *= 2) {
      const Array<Crossing> crossings = remesher_->run();
      if (crossings.empty()) return;
      const EditableArrays& mesh = remesher_->mesh();
      const CrossingFaces near(backend_, mesh.x.data(), mesh.faces.data(), crossings);
      hold_near(backend_, near.search(), input_.connectivity.rings(), input_.x.data(), input_.vertex_count(),
                edges, input_.holds.data());
      has_kept_faces_ = true;
      remesher_.emplace(backend_, input_, keys_.data(), plan_);
    }
  }

  void conclude() {
    const EditableArrays& mesh = remesher_->mesh();
    NewMesh made = new_mesh_of(backend_, mesh, remesher_->ground(), input_, !arrays_.empty());
    const std::vector<Index> copies =
        input_.leaders.empty() ? std::vector<Index>() : split_at_seams(arrays_, callers_faces_, made);
    positions_ = scaled(backend_, mesh.x, mesh.vertex_count, 1 / input_.shrink, copies);
    for (const NamedArray& array : arrays_) report_.arrays.push_back(carried(array, callers_faces_, made));
    const EdgeFigures figures = edge_figures(backend_, mesh);
    report_.figures = {{"least_angle", std::asin(std::sqrt(figures.least_roundness)) / degree},
                       {"mean_edge", figures.total_length / figures.edges / input_.shrink},
                       {"triangles_kept", figures.frozen_faces}};
    if (has_kept_faces_)
      report_.warnings.emplace_back(
          "some triangles stay as they were, where new ones would cross a surface that is very near");
    report_.vertices = static_cast<Index>(positions_.size());
    report_.triangles = mesh.face_count;
    report_.energy = willmore_energy(backend_, mesh);
    report_.steps = 1;
    report_.status = Status::converged;
    made_ = std::move(made);
  }

  Backend backend_;
  std::function<bool()> interrupt_;
  std::vector<NamedArray> arrays_;
  /// Empty without arrays.
  std::vector<Face> callers_faces_;
  Input input_;
  Array<std::uint64_t> keys_;
  Plan plan_;
  std::optional<Remesher<Backend>> remesher_;
  Array<Vec3> positions_;
  std::optional<NewMesh> made_;
  bool is_adapting_ = false;
  bool has_kept_faces_ = false;
  Report report_;
};

}  // namespace remeshing

template <>
struct Job<RemeshOptions> {
  template <class Backend>
  static std::unique_ptr<Engine> start(const Placement& placement, const MeshView& mesh,
                                       const RemeshOptions& options) {
    if ((options.length ? 1 : 0) + (options.vertices ? 1 : 0) + (options.tolerance ? 1 : 0) > 1)
      throw OptionError("give only one of a length, a number of vertices and a tolerance");
    return std::make_unique<remeshing::RemeshJob<Backend>>(placement, mesh, options);
  }
};

}  // namespace flo::detail
