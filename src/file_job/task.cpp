#include "flo/detail/file_job/task.hpp"

#include "flo/io/detail/source.hpp"
#include "precision.hpp"

namespace flo::detail {

Solution FileTask::drive(const std::function<Solution(const UseEngine&)>& with_own_engine) const {
  // A frame's error names the frame. The job's own errors know of no file, and gain the name of the input.
  bool is_saving = false;
  const auto save = [&](int step, const Coordinates& positions) {
    is_saving = true;
    if (save_frame) save_frame(step, positions);
    is_saving = false;
  };
  const auto round = [&](std::vector<Vec3>& points) {
    Eigen::Map<Coordinates> exact(&points.front().x, static_cast<Index>(points.size()), 3);
    exact = as_stored(*this, exact);
  };
  try {
    return with_own_engine([&](std::unique_ptr<Engine> engine) {
      if (save_frame) save(0, source.positions);
      Coordinates positions(mesh.positions.rows, 3);
      for (bool is_running = true; is_running;) {
        is_running = step_and_tell(*engine, options);
        if (is_running && !save_frame) continue;
        engine->write_positions({positions.data(), positions.rows()});
        if (as_stored(*this, positions) != positions &&
            (is_running || !may_retry || lost_in_file(*this, positions) == 0) && engine->allow_for(round))
          engine->write_positions({positions.data(), positions.rows()});
        save(engine->report().steps, positions);
      }
      return Solution{std::move(positions), engine->report()};
    });
  } catch (const InputError& error) {
    if (is_saving) throw;
    throw InputError(source.name + ": " + error.what());
  }
}

}  // namespace flo::detail
