#pragma once

// Resampling as a job, which does all its work as it starts.

#include <cfloat>
#include <cmath>
#include <cstddef>
#include <memory>
#include <string>

#include "flo/detail/core/stopwatch.hpp"
#include "flo/detail/engine/engine.hpp"
#include "flo/detail/map/mask.hpp"
#include "flo/detail/resample/regions.hpp"
#include "flo/detail/resample/shares.hpp"
#include "flo/resample.hpp"

namespace flo::detail {
namespace resampling {

/// One column of a table.
struct Column {
  const double* first;
  std::size_t stride;

  FLO_HD double operator[](Index row) const { return first[stride * row]; }
};

/// The weight of the values that are there, or 0 if most is missing.
FLO_HD inline double known_weight(const Weights& weights, Column column, Index i) {
  double known = 0;
  double missing = 0;
  weights(i, [&](Index j, double weight) { (std::isfinite(column[j]) ? known : missing) += weight; });
  return known >= missing ? known : 0;
}

FLO_HD inline double mean_at(const Weights& weights, Column column, Index i, double total) {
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

template <class Backend>
std::vector<double> carried(Backend& backend, const Weights weights, const std::vector<double>& values,
                            std::size_t columns, bool by_vote, Index rows) {
  const Array<double> given = uploaded(backend, values);
  const Array<double> result(backend, columns * rows);
  const double* from = given.data();
  double* to = result.data();
  backend.for_each(rows, [=] FLO_KERNEL(Index i) {
    for (std::size_t c = 0; c < columns; ++c) {
      const Column column{from + c, columns};
      const double known = known_weight(weights, column, i);
      to[columns * i + c] = !(known > 0) ? NAN
                            : by_vote    ? vote_at(weights, column, i)
                                         : mean_at(weights, column, i, known);
    }
  });
  return downloaded(backend, result);
}

inline void check_data(const VertexData& data, std::ptrdiff_t vertices) {
  if (data.columns < 1 || data.values.size() % data.columns != 0)
    throw InputError("the data's values do not fill its columns");
  if (!data.points.empty() && data.points.size() != std::size_t{4} * data.rows())
    throw InputError("the data's points need four numbers for each vertex");
  if (data.rows() == vertices) return;
  throw InputError("the data are for " + std::to_string(data.rows()) +
                   " vertices, but the sphere that they come from has " + std::to_string(vertices));
}

inline VertexData masked(VertexData data, const Mask& mask) {
  for (std::size_t k = 0; k < data.values.size(); ++k) {
    if (mask[k / data.columns] == 0) data.values[k] = NAN;
  }
  return data;
}

template <class Backend>
void warn_of_holes(Backend& backend, const Array<maps::Place>& forwards, std::vector<std::string>& warnings) {
  const maps::Place* places = forwards.data();
  const auto count = sum<Index>(backend, static_cast<Index>(forwards.size()),
                                [=] FLO_KERNEL(Index i) { return places[i].corners[0] == none ? 1 : 0; });
  if (count > 0)
    warnings.push_back("the sphere that the data come from has holes, which leave " + std::to_string(count) +
                       (count == 1 ? " vertex" : " vertices") + " without values");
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
    for (const VertexData* data : request.sources) {
      resampling::check_data(*data, mesh.positions.rows);
      if (request.sum && (data->is_labels || request.labels.value_or(false)))
        throw OptionError("labels have no sum to keep");
    }
    const Mask mask = mask_of(mesh.positions.rows, request.mask);
    Backend backend(placement);
    [[maybe_unused]] const auto scope = backend.enter();
    const Stopwatch stopwatch;
    const maps::Globe from = maps::load_globe(backend, mesh, "the sphere that the data come from");
    const maps::Globe to = maps::load_globe(backend, request.to, "the sphere that the data go to");
    const resampling::WeightArrays weights =
        resampling::weights_between(backend, from, to, request.average && !request.sum);
    const resampling::Shares shares =
        request.sum ? resampling::shares_between(backend, from, to, weights.forwards) : resampling::Shares();
    auto engine = std::make_unique<resampling::Finished>();
    Report& report = engine->report();
    report.seconds.setup = stopwatch.seconds();
    request.results->clear();
    resampling::warn_of_holes(backend, weights.forwards, report.warnings);
    for (const VertexData* given : request.sources) {
      const VertexData within = mask.empty() ? VertexData() : resampling::masked(*given, mask);
      const VertexData* data = mask.empty() ? given : &within;
      const bool is_open =
          !request.sum && !data->is_labels && !request.labels && resampling::are_whole(data->values);
      const bool is_guessed = is_open && resampling::lie_in_patches(*data, downloaded(backend, from.faces));
      if (is_guessed) report.warnings.emplace_back(resampling::taken_for_labels);
      const bool by_vote = data->is_labels || request.labels.value_or(is_guessed);
      VertexData& result = request.results->emplace_back(VertexData{
          request.sum
              ? resampling::shared_out(backend, shares, data->values, data->columns, to.vertex_count())
              : resampling::carried(backend, weights.view(), data->values, data->columns, by_vote,
                                    to.vertex_count()),
          data->columns, data->is_labels, data->labels, data->metadata, data->column_metadata});
      if (!data->points.empty())
        result.points =
            resampling::carried(backend, weights.view(), data->points, 4, false, to.vertex_count());
      if (by_vote) resampling::warn_of_lost_regions(*data, result, report.warnings);
    }
    report.device = backend.name();
    report.vertices = to.vertex_count();
    report.triangles = to.face_count();
    report.status = Status::converged;
    report.seconds.steps = stopwatch.seconds() - report.seconds.setup;
    return engine;
  }
};

}  // namespace flo::detail
