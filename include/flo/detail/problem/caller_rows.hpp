// Carries vectors between the caller's rows and a surface, within the back end's memory.
#pragma once

#include <vector>

#include "flo/detail/descent/discretization.hpp"
#include "flo/detail/surface/transfer.hpp"

namespace flo::detail {

/// A vertex on a seam stands for all its copies.
template <class Backend>
class CallerRows {
 public:
  /// `input` has the caller's positions. Both must outlive this.
  CallerRows(Backend& backend, const Discretization& mesh, const Array<Vec3>& input)
      : backend_(backend), mesh_(mesh), input_(input), own_(uploaded(backend, own_vertices(backend, mesh))) {
    group();
  }

  [[nodiscard]] const Array<Index>& own() const { return own_; }

  [[nodiscard]] Array<Vec3> imported(const View<const double>& rows, const char* name) const {
    if (rows.rows != mesh_.caller.vertex_count) {
      throw InputError(std::string(name) + " has " + std::to_string(rows.rows) + " rows, but the mesh has " +
                       std::to_string(mesh_.caller.vertex_count) + " vertices");
    }
    return import_rows<Vec3>(backend_, rows);
  }

  /// A vertex in no face stays where it is.
  [[nodiscard]] Array<Vec3> positions_of(const Vec3* x) const {
    Array<Vec3> result = copied(backend_, input_.data(), input_.size());
    Vec3* rows = result.data();
    const Index* own = own_.data();
    const Frame frame = mesh_.caller.frame;
    backend_.for_each(mesh_.caller.vertex_count, [=] FLO_KERNEL(Index i) {
      if (own[i] != none) rows[i] = frame.to_caller(x[own[i]]);
    });
    return result;
  }

  /// Copies get the same move, but share a force.
  [[nodiscard]] Array<Vec3> spread(const Vec3* vectors, double factor, bool is_force) const {
    Array<Vec3> result(backend_, input_.size());
    Vec3* rows = result.data();
    const Index* own = own_.data();
    const Index* offsets = copies_.offsets.data();
    backend_.for_each(mesh_.caller.vertex_count, [=] FLO_KERNEL(Index i) {
      const Index k = own[i];
      rows[i] = k == none ? Vec3{} : (factor / (is_force ? offsets[k + 1] - offsets[k] : 1)) * vectors[k];
    });
    return result;
  }

  /// The copies' forces add up, and otherwise they give their mean. Row i is at rows[i * stride].
  [[nodiscard]] Array<Vec3> gathered(const Vec3* rows, double factor, bool is_force, int stride = 1) const {
    Array<Vec3> result(backend_, mesh_.surface.vertex_count);
    Vec3* vectors = result.data();
    const Index* offsets = copies_.offsets.data();
    const Index* copies = copies_.items.data();
    backend_.for_each(mesh_.surface.vertex_count, [=] FLO_KERNEL(Index i) {
      Vec3 total{};
      for (Index k = offsets[i]; k < offsets[i + 1]; ++k) total += rows[copies[k] * stride];
      vectors[i] = (factor / (is_force ? 1 : offsets[i + 1] - offsets[i])) * total;
    });
    return result;
  }

  /// In the working frame. Throws InputError unless they are finite.
  [[nodiscard]] Array<Vec3> positions_in(const View<const double>& rows) const {
    Array<Vec3> result = gathered(imported(rows, "the array of positions").data(), 1, /*is_force=*/false);
    Vec3* x = result.data();
    const Frame frame = mesh_.caller.frame;
    const auto size = sum<double>(backend_, mesh_.surface.vertex_count, [=] FLO_KERNEL(Index i) {
      x[i] = frame.from_caller(x[i]);
      return dot(x[i], x[i]);
    });
    if (!(size < 1e100)) throw InputError("the positions are not finite, or too large");
    return result;
  }

  void group() {
    const Index* own = own_.data();
    copies_ = group_by(backend_, mesh_.caller.vertex_count, mesh_.surface.vertex_count,
                       [=] FLO_KERNEL(Index i) { return own[i]; });
  }

 private:
  Backend& backend_;
  const Discretization& mesh_;
  const Array<Vec3>& input_;
  Array<Index> own_;
  Buckets copies_;
};

}  // namespace flo::detail
