#include "flo/spin.hpp"

#include <iomanip>

#include "message.hpp"
#include "rho_files.hpp"

namespace flo::detail {

Recipe FromFile<SpinFileOptions>::recipe(const SpinFileOptions& options) {
  Recipe recipe("spin",
                {{"scale", options.scale}, {"per", options.per ? static_cast<int>(*options.per) : -1}});
  if (options.property) recipe.settings += text(" property ", std::quoted(*options.property));
  recipe.files.push_back(options.rho);
  return recipe;
}

Solution FromFile<SpinFileOptions>::solve(const FileTask& task, const SpinFileOptions& options) {
  const Rho rho = read_rho(options, task);
  SpinRequest request{options, rho.values.data()};
  request.per_triangle = rho.per_triangle;
  return task.run(request);
}

}  // namespace flo::detail
