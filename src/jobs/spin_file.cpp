#include "flo/spin.hpp"

#include "rho_files.hpp"

namespace flo::detail {

Solution solve_file(const FileTask& task, const SpinFileOptions& options) {
  const Rho rho = read_rho(options, task);
  SpinRequest request{options, rho.values.data()};
  request.per_triangle = rho.per_triangle;
  return task.run(request);
}

}  // namespace flo::detail
