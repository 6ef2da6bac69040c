#pragma once

// Matrix Market files, as scipy.io.mmread reads them. Every number reads back exactly. A file is replaced
// whole or not at all, and any failure is an InputError that names it.

#include <Eigen/SparseCore>
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <string>
#include <string_view>
#include <type_traits>

#include "flo/io/detail/atomic_file.hpp"
#include "flo/io/detail/output.hpp"

namespace flo::detail::files {

class MatrixFile {
 public:
  template <class... Sizes>
  MatrixFile(const std::filesystem::path& path, std::string_view layout, bool is_integer,
             std::string_view comment, Eigen::Index rows, Sizes... other_sizes)
      : name_(path.string()), file_(path) {
    out_.text("%%MatrixMarket matrix ")
        .text(layout)
        .text(is_integer ? " integer" : " real")
        .text(" general\n");
    while (!comment.empty()) {
      const std::string_view line = comment.substr(0, comment.find('\n'));
      out_.text("% ").text(line).text("\n");
      comment.remove_prefix(std::min(comment.size(), line.size() + 1));
    }
    out_.number(rows).spaced(other_sizes...).text("\n");
  }

  void add_place(Eigen::Index row, Eigen::Index column) { out_.number(row + 1).spaced(column + 1).text(" "); }

  template <class Number>
  void add_value(Eigen::Index row, Eigen::Index column, Number value) {
    if (!std::isfinite(value)) {
      throw InputError(name_ + ": not written, because the entry in row " + std::to_string(row) +
                       " and column " + std::to_string(column) + " is not finite");
    }
    out_.number(std::conditional_t<std::is_integral_v<Number>, Number, double>{value}).text("\n");
    if (out_.bytes().size() < 1 << 16) return;
    file_.write(out_.bytes());
    out_.clear();
  }

  void commit() {
    file_.write(out_.bytes());
    file_.commit();
  }

 private:
  Buffer out_;
  std::string name_;
  AtomicFile file_;
};

}  // namespace flo::detail::files

namespace flo::io {

/// In the coordinate layout.
template <class Scalar, int Order, class StorageIndex>
void write_matrix(const std::filesystem::path& path,
                  const Eigen::SparseMatrix<Scalar, Order, StorageIndex>& matrix,
                  std::string_view comment = {}) {
  detail::files::MatrixFile file(path, "coordinate", std::is_integral_v<Scalar>, comment, matrix.rows(),
                                 matrix.cols(), matrix.nonZeros());
  for (Eigen::Index outer = 0; outer < matrix.outerSize(); ++outer) {
    for (typename Eigen::SparseMatrix<Scalar, Order, StorageIndex>::InnerIterator entry(matrix, outer); entry;
         ++entry) {
      file.add_place(entry.row(), entry.col());
      file.add_value(entry.row(), entry.col(), entry.value());
    }
  }
  file.commit();
}

/// In the array layout.
template <class Derived>
void write_matrix(const std::filesystem::path& path, const Eigen::MatrixBase<Derived>& matrix,
                  std::string_view comment = {}) {
  const auto& values = matrix.eval();
  detail::files::MatrixFile file(path, "array", std::is_integral_v<typename Derived::Scalar>, comment,
                                 values.rows(), values.cols());
  for (Eigen::Index column = 0; column < values.cols(); ++column) {
    for (Eigen::Index row = 0; row < values.rows(); ++row) file.add_value(row, column, values(row, column));
  }
  file.commit();
}

}  // namespace flo::io
