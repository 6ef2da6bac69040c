#include "run_file.hpp"

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <future>
#include <new>
#include <string>
#include <utility>
#include <vector>

#include "film.hpp"
#include "flo/detail/core/stopwatch.hpp"
#include "flo/io/detail/formats.hpp"
#include "gpus.hpp"
#include "new_mesh/new_mesh.hpp"
#include "precision.hpp"
#include "vertex_files.hpp"

namespace flo {
namespace detail {
namespace {

/// Keeps each warning once, and passes it on.
class WarningLog {
 public:
  WarningLog(const FileJob& job, std::vector<std::string>& kept) : job_(job), kept_(kept) {}

  void operator()(const std::string& warning) const {
    if (std::find(kept_.begin(), kept_.end(), warning) != kept_.end()) return;
    kept_.push_back(warning);
    if (job_.on_warning) job_.on_warning(warning);
  }

  void add_all(const std::vector<std::string>& warnings) const {
    for (const std::string& warning : warnings) (*this)(warning);
  }

 private:
  const FileJob& job_;
  std::vector<std::string>& kept_;
};

void check_usage(const FileJob& job, const std::filesystem::path& input,
                 const std::filesystem::path& output) {
  const Held& held = job.held;
  const bool holds =
      !held.pins.empty() || held.boundary || held.region || !job.pin_files.empty() || job.region_file;
  if (holds && !FileJobAccess::recipe(job).holds_vertices)
    throw OptionError(job.name() + " takes no pins or region");
  files::check_writable(output, files::is_freesurfer_surface(input) ? files::find_format("surf") : nullptr);
}

/// The output may be the input, even where the job reads more from that.
void refuse_replacing(const FileJob& job, std::vector<std::filesystem::path> others,
                      const std::filesystem::path& input, const std::filesystem::path& output,
                      const std::optional<Film>& film) {
  const auto is_input = [&](const std::filesystem::path& path) {
    return files::identity_of(path) == files::identity_of(input);
  };
  others.erase(std::remove_if(others.begin(), others.end(), is_input), others.end());
  io::refuse_replacing({output}, others);
  others.push_back(input);
  io::refuse_replacing(FileJobAccess::recipe(job).further_outputs, others);
  if (film) film->refuse_replacing(others);
}

Options watched_options(const FileJob& job, const WarningLog& warn) {
  Options options = job.options;
  options.progress = [&job, warn](const Report& report) {
    warn.add_all(report.warnings);
    return !job.options.progress || job.options.progress(report);
  };
  if (job.interrupt) options.interrupt = job.interrupt;
  return options;
}

Held held_in(const FileJob& job, const files::Source* mesh, Index vertex_count, const Warn& warn) {
  const auto read = [&](const std::filesystem::path& name) {
    std::vector<Index> indices = read_vertices(name, mesh, vertex_count, warn);
    if (indices.empty()) warn(name.string() + " names no vertex");
    return indices;
  };
  Held held = job.held;
  for (const std::filesystem::path& path : job.pin_files) {
    const std::vector<Index> pins = read(path);
    held.pins.insert(held.pins.end(), pins.begin(), pins.end());
  }
  if (job.region_file) held.region = read(*job.region_file);
  return held;
}

}  // namespace

std::vector<std::filesystem::path> side_files(const FileJob& job) {
  std::vector<std::filesystem::path> all = FileJobAccess::recipe(job).files;
  all.insert(all.end(), job.pin_files.begin(), job.pin_files.end());
  if (job.region_file) all.push_back(*job.region_file);
  for (std::size_t i = all.size(); i-- > 0;) {
    if (const auto file = file_of_property(all[i])) all.push_back(*file);
  }
  return all;
}

Held read_held(const FileJob& job, Index vertex_count, const Warn& warn) {
  return held_in(job, nullptr, vertex_count, warn);
}

FileReport run_file(const FileJob& job, const std::filesystem::path& input,
                    const std::filesystem::path& output, const Solve& solve, const OnWritten& on_written) {
  check_usage(job, input, output);
  std::optional<Film> film;
  if (job.frames) film.emplace(*job.frames, output);
  refuse_replacing(job, side_files(job), input, output, film);
  FileReport outcome;
  const WarningLog warn(job, outcome.warnings);
  const auto begin = [&](const char* stage) {
    if (job.on_stage) job.on_stage(stage);
    return Stopwatch();
  };

  const Stopwatch reading = begin("reading");
  const std::future<void> starting = start_gpu_early(job.options, files::estimate_triangles(input));
  const files::Source source = files::read_source(input, job.options.threads, job.allowed_folders);
  if (!source.linked_files.empty()) refuse_replacing(job, source.linked_files, input, output, film);
  const auto triangles = files::triangles_of<Corners>(source);
  outcome.read_seconds = reading.seconds();
  outcome.faces = source.polygons.count();
  warn.add_all(source.warnings);
  if (job.mask_size && *job.mask_size != source.vertex_count()) {
    throw InputError(text(source.name, ": the mask has ", *job.mask_size, " values, but the mesh has ",
                          source.vertex_count(), " vertices"));
  }

  FileTask task{output,
                source,
                {view_of(source.positions), view_of(triangles)},
                watched_options(job, warn),
                held_in(job, &source, source.vertex_count(), warn),
                /*may_use_host=*/false,
                warn,
                nullptr};
  if (film) {
    task.save_frame = [&](int step, const Coordinates& positions, const NewMesh* made) {
      const Stopwatch writing;
      write_result(film->next_frame(step), source, positions, made, {}, job.options.threads);
      outcome.write_seconds += writing.seconds();
    };
  }
  begin("setting up");
  Solution solution = solve(task);
  const NewMesh* made = solution.new_mesh ? &*solution.new_mesh : nullptr;
  if (made == nullptr) check_precision(task, solution);
  if (made != nullptr) outcome.faces = solution.report.triangles;
  outcome.report = std::move(solution.report);
  warn.add_all(outcome.report.warnings);

  const Stopwatch writing = begin("writing");
  io::AllOrNone outputs;
  for (const auto& write : solution.further_writes) warn.add_all(write());
  warn.add_all(
      write_result(output, source, solution.positions, made, outcome.report.arrays, job.options.threads));
  if (on_written) on_written(outcome, outputs);
  outputs.commit();
  if (film) film->keep();
  outcome.write_seconds += writing.seconds();
  return outcome;
}

}  // namespace detail

FileReport run_file(const FileJob& job, const std::filesystem::path& input,
                    const std::filesystem::path& output) {
  return detail::run_file(job, input, output,
                          [&](detail::FileTask& task) { return detail::FileJobAccess::solve(job, task); });
}

Failure current_failure() {
  try {
    throw;
  } catch (const InputError& error) {
    return {Exit::bad_file, error.what()};
  } catch (const std::filesystem::filesystem_error& error) {
    return {Exit::bad_file, error.path1().string() + ": " + error.code().message()};
  } catch (const OptionError& error) {
    return {Exit::wrong_usage, error.what()};
  } catch (const std::bad_alloc&) {
    return {Exit::device_failure, "the host ran out of memory"};
  } catch (const std::exception& error) {
    return {Exit::device_failure, error.what()};
  }
}

}  // namespace flo
