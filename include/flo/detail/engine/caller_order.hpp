#pragma once

// Carries values between a caller's host arrays and a surface, which has its own numbering and units.

#include <cmath>
#include <cstddef>
#include <cstring>
#include <string>
#include <vector>

#include "flo/detail/engine/vertex_figures.hpp"
#include "flo/detail/mesh/welding.hpp"
#include "flo/detail/surface/shape.hpp"

namespace flo::detail {

/// T is double, Vec3 or Quaternion, and the caller's array has as many doubles in a row. A vertex on a seam
/// reads the mean of its copies, and writes to them all.
class CallerOrder {
 public:
  /// The copies must outlive this object.
  template <class Backend>
  CallerOrder(Backend& backend, const Array<Index>& sources, const Copies* copies = nullptr)
      : sources_(downloaded(backend, sources)), copies_(copies) {}

  [[nodiscard]] Index operator[](Index own) const { return sources_[own]; }

  template <class T>
  [[nodiscard]] std::vector<T> gathered(const double* rows, double factor) const {
    std::vector<T> values(sources_.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double share = factor / copy_count(i);
      values[i] = share * read<T>(rows, sources_[i]);
      for (Index copy = after(sources_[i]); copy != none; copy = after(copy))
        values[i] = values[i] + share * read<T>(rows, copy);
    }
    return values;
  }

  template <class T>
  void scatter(const std::vector<T>& values, double factor, double* rows) const {
    for (std::size_t i = 0; i < sources_.size(); ++i) {
      const T value = factor * values[i];
      for (Index copy = sources_[i]; copy != none; copy = after(copy))
        std::memcpy(row_at<T>(rows, copy), &value, sizeof(T));
    }
  }

  /// As `scatter`, but copies share a value, so that the total stays.
  void share_out(std::vector<double> values, double factor, double* rows) const {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] /= copy_count(i);
    scatter(values, factor, rows);
  }

  /// A change of curvature in the working frame. The solvers hold its square in floats, which bounds it.
  [[nodiscard]] std::vector<double> gathered_rho(const double* rho, double factor,
                                                 const char* element = "vertex") const {
    std::vector<double> values = gathered<double>(rho, factor);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (std::abs(values[i]) <= 1e9) continue;
      throw InputError("rho is too large at " + (element + (' ' + std::to_string(sources_[i]))) +
                       ": it asks for a radius under a billionth of the mesh's");
    }
    return values;
  }

 private:
  template <class T, class Number>
  [[nodiscard]] static Number* row_at(Number* rows, Index row) {
    constexpr std::size_t bytes = sizeof(T);
    return rows + bytes / sizeof(double) * row;
  }

  template <class T>
  [[nodiscard]] static T read(const double* rows, Index row) {
    T value;
    std::memcpy(&value, row_at<T>(rows, row), sizeof(T));
    return value;
  }

  [[nodiscard]] Index after(Index row) const { return copies_ == nullptr ? none : copies_->after(row); }
  [[nodiscard]] Index copy_count(std::size_t own) const {
    return copies_ == nullptr ? 1 : copies_->count(sources_[own]);
  }

  std::vector<Index> sources_;
  const Copies* copies_;
};

/// The shape must be measured.
template <class Backend>
void export_figures(Backend& backend, const Shape& shape, const Frame& frame, const CallerOrder& order,
                    const VertexFigures& figures) {
  order.share_out(downloaded(backend, shape.mass), frame.scale * frame.scale, figures.masses);
  order.scatter(downloaded(backend, shape.normals), 1, figures.normals);
  order.scatter(downloaded(backend, shape.curvature), 1 / frame.scale, figures.curvature);
}

}  // namespace flo::detail
