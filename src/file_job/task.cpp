#include "flo/detail/file_job/task.hpp"

#include "flo/io/detail/source.hpp"
#include "precision.hpp"

namespace flo::detail {

Solution FileTask::drive(const std::function<Solution(const UseEngine&)>& with_own_engine) const {
  // A frame's error names the frame. The job's own errors know of no file, and gain the name of the input.
  bool is_saving = false;
  const auto save = [&](int step, const Coordinates& positions, const NewMesh* made) {
    is_saving = true;
    if (save_frame) save_frame(step, positions, made);
    is_saving = false;
  };
  try {
    return with_own_engine([&](std::unique_ptr<Engine> engine) {
      if (save_frame) save(0, source.positions, nullptr);
      const auto stored = [&](const Coordinates& exact) {
        if (engine->new_mesh() == nullptr) return as_stored(*this, exact);
        return files::stored_positions(files::output_format(output, source.format), {}, exact);
      };
      const auto round = [&](std::vector<Vec3>& points) {
        Eigen::Map<Coordinates> exact(&points.front().x, static_cast<Index>(points.size()), 3);
        exact = stored(exact);
      };
      Coordinates positions;
      for (bool is_running = true; is_running;) {
        is_running = step_and_tell(*engine, options);
        if (is_running && !save_frame) continue;
        positions.resize(engine->report().vertices, 3);
        engine->write_positions({positions.data(), positions.rows()});
        if (stored(positions) != positions &&
            (is_running || !may_retry || lost_in_file(*this, positions) == 0) && engine->allow_for(round))
          engine->write_positions({positions.data(), positions.rows()});
        save(engine->report().steps, positions, engine->new_mesh());
      }
      const NewMesh* made = engine->new_mesh();
      return Solution{
          std::move(positions), engine->report(), {}, made == nullptr ? std::nullopt : std::optional(*made)};
    });
  } catch (const InputError& error) {
    if (is_saving) throw;
    throw InputError(source.name + ": " + error.what());
  }
}

}  // namespace flo::detail
