#include <utility>

#include "flo/detail/file_job/task.hpp"
#include "flo/remesh.hpp"
#include "new_mesh/new_mesh.hpp"

namespace flo::detail {

Solution solve_file(const FileTask& task, const RemeshFileOptions& options) {
  if (options.origins && files::output_format(task.output, task.source.format).read_array == nullptr)
    throw InputError(task.output.string() + ": this format cannot hold the origins; write PLY or VTK");
  RemeshOptions own = static_cast<const RemeshOptions&>(options);
  own.arrays = arrays_with_seams(task.source);
  Solution solution = task.run(std::move(own));
  // The writer carries them itself.
  solution.report.arrays.clear();
  if (!options.origins || !solution.new_mesh) return solution;
  NamedArray triangles{Element::vertex, "origin_triangle", {}, 1, /*is_integral=*/true};
  NamedArray weights{Element::vertex, "origin_weights", {}, 3};
  for (const Origin& origin : solution.new_mesh->of_vertices) {
    triangles.values.push_back(origin.triangle);
    weights.values.insert(weights.values.end(), origin.weights, origin.weights + 3);
  }
  solution.report.arrays = {std::move(triangles), std::move(weights)};
  return solution;
}

}  // namespace flo::detail
