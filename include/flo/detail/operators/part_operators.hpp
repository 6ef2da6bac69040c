#pragma once

// The flow's stages on one component. See Operators for the arrays.

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "flo/detail/engine/caller_order.hpp"
#include "flo/detail/operators/operators.hpp"
#include "flo/detail/spinor/spin_step.hpp"
#include "flo/detail/surface/holding.hpp"
#include "flo/detail/surface/loading.hpp"

namespace flo::detail {

inline void add_entry(SparseEntries& entries, Index row, Index column, double value) {
  entries.rows.push_back(row);
  entries.columns.push_back(column);
  entries.values.push_back(value);
}

inline void add_entry(SparseEntries& entries, Index row, Index column, const Quaternion& value) {
  add_entry(entries, row, column, value.v.x);
  entries.values.insert(entries.values.end(), {value.v.y, value.v.z, value.w});
}

template <class T, class Backend, class Value>
std::vector<T> tabulated(Backend& backend, Index count, Value value) {
  const Array<T> table(backend, count);
  T* values = table.data();
  backend.for_each(count, [=] FLO_KERNEL(Index i) { values[i] = value(i); });
  return downloaded(backend, table);
}

/// The Poisson problem barely sees a translation, so rounding leaves one. The masses sum to 4 pi.
template <class Backend>
void remove_translation(Backend& backend, const Array<Vec3>& positions, const double* mass) {
  Vec3* x = positions.data();
  const auto count = static_cast<Index>(positions.size());
  const Vec3 middle =
      sum<Vec3>(backend, count, [=] FLO_KERNEL(Index i) { return (mass[i] / (4 * pi)) * x[i]; });
  backend.for_each(count, [=] FLO_KERNEL(Index i) { x[i] -= middle; });
}

struct NarrowedRows {
  const Quaternion* rows;

  FLO_HD Float4 operator()(Index i) const { return narrowed(rows[i]); }
};

template <class Backend>
class PartOperators {
 public:
  PartOperators(Backend& backend, const Surface& surface, const HeldMarks& held)
      : backend_(backend),
        surface_(surface),
        held_(held_on(backend, surface, held).marks),
        vertices_(backend, surface.source_vertices),
        shape_(backend, surface.vertex_count) {
    start_at_rest(backend, surface, shape_);
  }

  void areas(double* areas) {
    const RestFace* faces = surface_.rest_faces.data();
    const auto area = [=] FLO_KERNEL(Index f) { return faces[f].area; };
    CallerOrder(backend_, surface_.source_faces)
        .scatter(tabulated<double>(backend_, surface_.face_count, area), scale() * scale(), areas);
  }

  void measure(const VertexFigures& figures) {
    export_figures(backend_, shape_, surface_.frame, vertices_, figures);
  }

  void laplacian(SparseEntries& entries) {
    const std::vector<float> weights = downloaded(backend_, surface_.weights);
    for_edges([&](Index i, Index j, Index k) {
      add_entry(entries, vertices_[i], vertices_[j], -weights[k]);
      add_entry(entries, vertices_[i], vertices_[i], weights[k]);
    });
  }

  /// The flow needs only the square of this operator, which it assembles directly.
  void dirac_operator(const double* given_rho, SparseEntries& entries) {
    const Array<double> own_rho = import_rho(given_rho);
    const double* rho = own_rho.data();
    const Vec3* x = shape_.positions.data();
    const Face* faces = surface_.connectivity.faces.data();
    const std::vector<Quaternion> by_corner =
        tabulated<Quaternion>(backend_, 3 * surface_.face_count, [=] FLO_KERNEL(Index corner) {
          const Edges edges = edges_of(x, faces[corner / 3]);

          const double area = widened_area(edges);
          return Quaternion{(area > 0 ? -0.5 / area : 0) * edges[corner % 3],
                            -rho[faces[corner / 3][corner % 3]] / 3};
        });
    const CallerOrder triangles(backend_, surface_.source_faces);
    const std::vector<Face> corners = downloaded(backend_, surface_.connectivity.faces);
    for (Index corner = 0; corner < 3 * surface_.face_count; ++corner) {
      add_entry(entries, triangles[corner / 3], vertices_[corners[corner / 3][corner % 3]],
                (1 / scale()) * by_corner[corner]);
    }
  }

  void dirac_energy(const double* rho, SparseEntries& entries) {
    const DiracMatrix matrix(backend_, surface_);
    const Array<float> unused_diagonal(backend_, surface_.vertex_count);
    const Array<double> own_rho = import_rho(rho);
    assemble_dirac(backend_, surface_, shape_.positions.data(), own_rho.data(), 1,
                   {0, shape_.mass.data(), nullptr}, matrix, unused_diagonal.data(), nullptr);
    const std::vector<Float4> off_diagonal = downloaded(backend_, matrix.entries);
    std::vector<double> diagonal;
    for (const Float4& row_sum : downloaded(backend_, matrix.row_sums)) diagonal.push_back(row_sum[3]);
    for_edges([&](Index i, Index j, Index k) {
      add_entry(entries, vertices_[i], vertices_[j], widened(off_diagonal[k]));
      diagonal[i] -= off_diagonal[k][3];
    });
    for (Index i = 0; i < surface_.vertex_count; ++i) {
      add_entry(entries, vertices_[i], vertices_[i], Quaternion{{0, 0, 0}, diagonal[i]});
    }
  }

  void project(const double* rho, double* projected) {
    const Array<double> values = import_rho(rho);
    const Array<double> squared_norm(backend_, 1);
    checked("constraints", "", [&](SolveTally* tally) {
      update_constraints(backend_, surface_, projection(), shape_, DiracMatrix(backend_, surface_), tally);
    });
    detail::project(backend_, projection().constraints, shape_.mass.data(), surface_.vertex_count,
                    values.data(), 1, values.data(), squared_norm.data());
    vertices_.scatter(downloaded(backend_, values), 1 / scale(), projected);
  }

  void rotations(const double* rho, double shift, double* quaternions) {
    const Array<double> own_rho = import_rho(rho);
    const Rotations found(backend_, surface_);
    const CurvatureChange change{own_rho.data(), 1, shift};
    const char* advice = "; give a smaller rho or a larger shift";
    checked("rotations", advice, [&](SolveTally* tally) {
      solve_clamped_rotations(backend_, surface_, solver(), shape_, change, held_.data(), found,
                              {rotation_accuracy(false), tally});
    });
    const double area = fetch(backend_, found.turned.data()).area;
    if (!(area > 0)) throw unconverged("rotations", advice);
    vertices_.scatter(downloaded(backend_, found.lambda), held_.empty() ? std::pow(4 * pi / area, 0.25) : 1,
                      quaternions);
  }

  void turn_edges(const double* quaternions, Vec3* positions) {
    const Array<Quaternion> lambda = uploaded(backend_, vertices_.gathered<Quaternion>(quaternions, 1));
    const Array<Vec3> moved(backend_, surface_.vertex_count);
    checked("positions", "", [&](SolveTally* tally) {
      solve_positions(backend_, surface_, solver(), held_.data(), shape_, {lambda.data(), nullptr},
                      moved.data(), {position_accuracy(false, nullptr), tally});
    });
    if (held_.empty()) remove_translation(backend_, moved, shape_.mass.data());
    store(backend_, surface_, moved.data(), held_.data(), positions);
  }

  void solve(const LinearSystem& system, double* solution) {
    const Array<double> diagonal = uploaded(backend_, vertices_.gathered<double>(system.diagonal, 1));
    const Array<Quaternion> given = uploaded(backend_, vertices_.gathered<Quaternion>(system.right_side, 1));
    const ShiftedMass shift{1, diagonal.data(), held_.data()};
    const NarrowedRows right_side{given.data()};
    const Quaternion* found = nullptr;
    prepare_shifted(backend_, solver(), shift);
    checked("solution", "", [&](SolveTally* tally) {
      if (system.rho == nullptr) {
        found = detail::solve(backend_, solver(), ScalarSystem{}, right_side, {{system.tolerance}, tally});
        return;
      }
      const DiracMatrix dirac(backend_, surface_);
      const Array<float> unused_diagonal(backend_, surface_.vertex_count);
      assemble_dirac(backend_, surface_, shape_.positions.data(), import_rho(system.rho).data(), 1, shift,
                     dirac, unused_diagonal.data(), nullptr);
      found = detail::solve(backend_, solver(), dirac.system(), right_side, {{system.tolerance}, tally});
    });
    std::vector<Quaternion> values(surface_.vertex_count);
    backend_.download(values.data(), found, values.size() * sizeof(Quaternion));
    vertices_.scatter(values, 1, solution);
  }

 private:
  [[nodiscard]] double scale() const { return surface_.frame.scale; }

  /// Built on demand: the stages that solve nothing need no hierarchy.
  const Projection& projection() {
    if (!projection_) projection_ = build_projection(backend_, surface_);
    return *projection_;
  }
  const Solver& solver() { return projection().solver; }

  [[nodiscard]] InputError unconverged(const std::string& what, const char* advice) const {
    return InputError("the " + what + " of the component with vertex " + std::to_string(vertices_[0]) +
                      " did not converge" + advice);
  }

  /// Runs stage(tally), and throws if one of its solves fell short.
  template <class Stage>
  void checked(const std::string& what, const char* advice, Stage stage) {
    const Array<SolveTally> tally = zeros<SolveTally>(backend_, 1);
    stage(tally.data());
    if (fetch(backend_, tally.data()).unfinished > 0) throw unconverged(what, advice);
  }

  Array<double> import_rho(const double* rho) {
    return uploaded(backend_, vertices_.gathered_rho(rho, scale()));
  }

  /// Calls visit(i, j, k) on the host for each entry k of the rings, from vertex i to vertex j.
  template <class Visit>
  void for_edges(Visit visit) {
    const std::vector<Index> offsets = downloaded(backend_, surface_.connectivity.offsets);
    const std::vector<Index> columns = downloaded(backend_, surface_.connectivity.columns);
    for (Index i = 0; i < surface_.vertex_count; ++i) {
      for (Index k = offsets[i]; k < offsets[i + 1]; ++k) visit(i, columns[k], k);
    }
  }

  Backend& backend_;
  const Surface& surface_;
  Array<std::uint8_t> held_;
  CallerOrder vertices_;
  Shape shape_;
  std::optional<Projection> projection_;
};

}  // namespace flo::detail
