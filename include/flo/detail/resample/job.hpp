#pragma once

// Resampling as a job, which does all its work as it starts.

#include <cfloat>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "flo/detail/core/stopwatch.hpp"
#include "flo/detail/engine/engine.hpp"
#include "flo/detail/resample/weights.hpp"
#include "flo/resample.hpp"

namespace flo::detail {
namespace resampling {

/// One column of a table.
struct Column {
  const double* first;
  std::size_t stride;

  FLO_HD double operator[](Index row) const { return first[stride * row]; }
};

/// NaN where all that it would take is missing.
FLO_HD inline double mean_at(const Weights& weights, Column column, Index i) {
  double total = 0;
  weights(i, [&](Index j, double weight) { total += std::isfinite(column[j]) ? weight : 0; });
  if (!(total > 0)) return NAN;
  double mean = 0;
  weights(i, [&](Index j, double weight) {
    mean += std::isfinite(column[j]) ? (weight / total) * column[j] : 0;
  });
  return mean;
}

/// The label with the most weight, and the lowest of those. Each pass counts the next label up.
FLO_HD inline double vote_at(const Weights& weights, Column column, Index i) {
  double winner = NAN;
  double most = 0;
  for (double counted = -DBL_MAX; counted < DBL_MAX;) {
    double label = DBL_MAX;
    double votes = 0;
    weights(i, [&](Index j, double weight) {
      if (!(column[j] > counted && column[j] <= label)) return;
      votes = weight + (column[j] == label ? votes : 0);
      label = column[j];
    });
    if (votes > most) winner = label;
    most = greater(most, votes);
    counted = label;
  }
  return winner;
}

/// Fills the result's values. Returns how many had no source, and are 0.
template <class Backend>
std::int64_t carry(Backend& backend, const Weights weights, const VertexData& source, Index rows,
                   VertexData& result) {
  const std::size_t columns = source.columns;
  const bool is_labels = source.is_labels;
  const Array<double> given = uploaded(backend, source.values);
  const Array<double> carried(backend, columns * rows);
  const double* from = given.data();
  double* to = carried.data();
  const auto missing = sum<std::int64_t>(backend, rows, [=] FLO_KERNEL(Index i) {
    std::int64_t count = 0;
    for (std::size_t c = 0; c < columns; ++c) {
      const double value =
          is_labels ? vote_at(weights, {from + c, columns}, i) : mean_at(weights, {from + c, columns}, i);
      to[columns * i + c] = std::isfinite(value) ? value : 0;
      count += std::isfinite(value) ? 0 : 1;
    }
    return count;
  });
  result.values = downloaded(backend, carried);
  return missing;
}

inline void check_data(const VertexData& data, std::ptrdiff_t vertices) {
  if (data.columns < 1 || data.values.size() % data.columns != 0)
    throw InputError("the data's values do not fill its columns");
  if (data.rows() == vertices) return;
  throw InputError("the data are for " + std::to_string(data.rows()) +
                   " vertices, but the sphere that they come from has " + std::to_string(vertices));
}

class Finished final : public Engine {
 public:
  bool step() override { return false; }
  void write_positions(const View<double>& /*positions*/) override {
    throw OptionError("resample moves no vertices");
  }
  Report& report() override { return report_; }

 private:
  Report report_;
};

}  // namespace resampling

template <>
struct Job<ResampleRequest> {
  template <class Backend>
  static std::unique_ptr<Engine> start(const Placement& placement, const MeshView& mesh,
                                       const ResampleRequest& request) {
    for (const VertexData* data : request.sources) resampling::check_data(*data, mesh.positions.rows);
    Backend backend(placement);
    [[maybe_unused]] const auto scope = backend.enter();
    const Stopwatch stopwatch;
    const maps::Globe from = maps::load_globe(backend, mesh, "the sphere that the data come from");
    const maps::Globe to = maps::load_globe(backend, request.to, "the sphere that the data go to");
    const resampling::WeightArrays weights = resampling::weights_between(backend, from, to, request.average);
    auto engine = std::make_unique<resampling::Finished>();
    Report& report = engine->report();
    report.seconds.setup = stopwatch.seconds();
    request.results->clear();
    std::int64_t missing = 0;
    for (const VertexData* data : request.sources) {
      request.results->push_back(
          {{}, data->columns, data->is_labels, data->labels, data->metadata, data->column_metadata});
      missing +=
          resampling::carry(backend, weights.view(), *data, to.vertex_count(), request.results->back());
    }
    if (missing > 0)
      report.warnings.push_back(std::to_string(missing) +
                                " values had only NaN or infinity to come from, and are 0");
    report.device = backend.name();
    report.vertices = to.vertex_count();
    report.triangles = to.face_count();
    report.status = Status::converged;
    report.seconds.steps = stopwatch.seconds() - report.seconds.setup;
    return engine;
  }
};

}  // namespace flo::detail
