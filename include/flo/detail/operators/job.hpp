#pragma once

#include <deque>
#include <memory>

#include "flo/detail/operators/part_operators.hpp"

namespace flo::detail {

template <class Backend>
class OperatorsEngine final : public Operators {
 public:
  OperatorsEngine(const Placement& placement, const MeshView& mesh, const StageOptions& options)
      : backend_(placement), shift_(options.shift) {
    [[maybe_unused]] const auto scope = backend_.enter();
    mesh_ = load(backend_, mesh);
    report_.device = backend_.name();
    report_.vertices = static_cast<Index>(mesh.positions.rows);
    report_.triangles = static_cast<Index>(mesh.triangles.rows);
    report_.status = Status::converged;
    report_.warnings = mesh_.warnings;
    held_ = mark_held(backend_, options.held, mesh_);
    for (const Surface& surface : mesh_.surfaces) {
      if (surface.has_area) parts_.emplace_back(backend_, surface, held_);
    }
  }

  Report& report() override { return report_; }

  void write_positions(const View<double>& positions) override {
    [[maybe_unused]] const auto scope = backend_.enter();
    export_rows(backend_, mesh_.positions, positions);
  }

  void areas(double* areas) override {
    for_parts([&](Component& part) { part.areas(areas); });
  }
  void measure(const VertexFigures& figures) override {
    for_parts([&](Component& part) { part.measure(figures); });
  }
  SparseEntries laplacian() override {
    return collect([&](Component& part, SparseEntries& entries) { part.laplacian(entries); });
  }
  SparseEntries dirac_operator(const double* rho) override {
    return collect([&](Component& part, SparseEntries& entries) { part.dirac_operator(rho, entries); });
  }
  SparseEntries dirac_energy(const double* rho) override {
    return collect([&](Component& part, SparseEntries& entries) { part.dirac_energy(rho, entries); });
  }
  void project(const double* rho, double* projected) override {
    for_parts([&](Component& part) { part.project(rho, projected); });
  }
  void rotations(const double* rho, double* quaternions) override {
    for_parts([&](Component& part) { part.rotations(rho, shift_, quaternions); });
  }
  void turn_edges(const double* quaternions) override {
    for_parts([&](Component& part) { part.turn_edges(quaternions, mesh_.positions.data()); });
  }
  void solve(const LinearSystem& system, double* solution) override {
    for_parts([&](Component& part) { part.solve(system, solution); });
  }

 private:
  using Component = PartOperators<Backend>;

  template <class Stage>
  void for_parts(Stage stage) {
    [[maybe_unused]] const auto scope = backend_.enter();
    for (Component& part : parts_) stage(part);
  }

  template <class Stage>
  SparseEntries collect(Stage stage) {
    SparseEntries entries;
    for_parts([&](Component& part) { stage(part, entries); });
    return entries;
  }

  Backend backend_;
  double shift_;
  LoadedMesh mesh_;
  HeldMarks held_;
  std::deque<Component> parts_;
  Report report_;
};

template <>
struct Job<StageOptions> {
  template <class Backend>
  static std::unique_ptr<Engine> start(const Placement& placement, const MeshView& mesh,
                                       const StageOptions& options) {
    return std::make_unique<OperatorsEngine<Backend>>(placement, mesh, options);
  }
};

}  // namespace flo::detail
