#pragma once

// What a job gives the engine that runs it on each component.

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "flo/detail/engine/progress.hpp"
#include "flo/detail/surface/pieces.hpp"
#include "flo/types/options.hpp"

namespace flo::detail {

/// A job's work on one surface, which has area and outlives it. That is one component, or a crowd of them.
class PartJob {
 public:
  PartJob() = default;
  PartJob(const PartJob&) = delete;
  PartJob& operator=(const PartJob&) = delete;
  virtual ~PartJob() = default;

  [[nodiscard]] virtual const Progress& progress(Index part) const = 0;
  /// Only called while a part is running.
  virtual void step() = 0;
  /// Into the caller's numbering and frame.
  virtual void store(Vec3* positions) = 0;
  /// Fills its rows of each `job_array`.
  virtual void store_arrays(Report& /*report*/) {}
  /// That part of a crowd then starts again by itself.
  [[nodiscard]] virtual bool has_given_up(Index /*part*/) const { return false; }
};

/// How a job's result is kept from crossing itself.
enum class Apart {
  not_at_all,
  /// It stays near its input, so each vertex is held back by itself.
  in_place,
  /// It goes far, and sees to it that no component crosses itself. Components are moved out of each other's
  /// way.
  as_bodies
};

/// A mesh that has been held back from its goals, by the caller's numbers.
struct HeldBack {
  Rings rings;
  Index vertex_count;
  Index face_count;
  const Vec3* input;
  const Vec3* goals;
  /// Not `none` for the vertices of walls. It may be null.
  const Index* walls;
};

/// Takes the positions closer to their goals, without making a crossing.
using Settle = std::function<void(const HeldBack&, Vec3*)>;

/// Starts a job's work on the surfaces of a loaded mesh, and holds what they share.
struct PartStarters {
  using Start = std::function<std::unique_ptr<PartJob>(const Surface&)>;
  Start alone;
  Start crowd = nullptr;
  Settle settle = nullptr;
};

/// What a job may add to its engine.
struct EngineHooks {
  /// Whether a step may be abandoned halfway, which leaves the last step's result.
  bool is_interruptible = false;
  /// Says which of many small components may share their solves, for a job that can start a crowd.
  bool (*joins_crowd)(const Piece&) = nullptr;
  /// Adds the job's own entries to a report, whenever that is summed up from these components.
  void (*summarize)(const std::vector<WeightedProgress>&, Report&) = nullptr;
  /// Adds the warnings that only the whole result can give, once the job has ended.
  void (*add_warnings)(Report&) = nullptr;
  Apart apart = Apart::not_at_all;
  /// For a job that takes each component far from its input by itself, and so cannot move a shared wall.
  bool holds_walls = false;
  /// If the job names its held vertices here, it is given an excerpt where they are most of a surface.
  const Held* held = nullptr;
  /// Whether the report has the result's "self_intersections".
  bool counts_intersections = false;
};

/// The values of one of a job's arrays, in the caller's order. Rows that no component fills are 0.
inline double* job_array(Report& report, Element element, const std::string& name, int columns = 1) {
  for (NamedArray& array : report.arrays) {
    if (array.element == element && array.name == name) return array.values.data();
  }
  const std::size_t rows =
      element == Element::vertex ? report.vertices : (element == Element::face ? 1 : 3) * report.triangles;
  report.arrays.push_back({element, name, std::vector<double>(rows * columns), columns});
  return report.arrays.back().values.data();
}

}  // namespace flo::detail
