#include "doubts.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iomanip>
#include <numeric>

#include "flo/detail/map/grid.hpp"
#include "flo/detail/register/pose.hpp"
#include "message.hpp"

namespace flo::detail::cortex {
namespace {

// Sound hemispheres have reached a correlation of 0.86 to 0.89, an area distortion of 0.35 to 0.4, a
// shrinkage of 3 to 8, a mismatch of 0.4 to 0.8, and an offset of 0.12 to 0.17.
constexpr double least_correlation = 0.75;
constexpr double most_area_distortion = 0.7;
constexpr double most_shrinkage = 30;
constexpr double most_mismatch = 0.9;
constexpr double most_offset = 0.35;
/// Of the offset times the mismatch. A slip shows in both, and an unusual head or fold in only one.
constexpr double most_slip = 0.15;

struct Spread {
  double mean = 0;
  double deviation = 0;

  Spread(const std::vector<double>& values, const std::vector<double>& weights) {
    double total = 1e-300;
    for (std::size_t i = 0; i < weights.size(); ++i) total += weights[i], mean += weights[i] * values[i];
    mean /= total;
    for (std::size_t i = 0; i < weights.size(); ++i)
      deviation += weights[i] * (values[i] - mean) * (values[i] - mean);
    deviation = std::sqrt(deviation / total) + 1e-300;
  }

  [[nodiscard]] double score(double value) const { return (value - mean) / deviation; }
};

/// A white surface has sharp crowns and round sulci, and a pial one the reverse. So the skewness of its
/// curvature is near -0.5, against 1. A surface with few folds tells nothing.
bool is_pial(const Evidence& all, double area) {
  const Spread spread(all.curvature, all.weights);
  double skewness = 0;
  for (std::size_t i = 0; i < all.weights.size(); ++i) {
    const double score = std::clamp(spread.score(all.curvature[i]), -4.0, 4.0);
    skewness += all.weights[i] / area * score * score * score;
  }
  return skewness > 0.5 && spread.deviation * std::sqrt(area) > 15;
}

struct Worst {
  double value = 0;
  Index vertex = 0;

  void consider(double other, Index where) {
    if (other > value) *this = {other, where};
  }
};

Worst largest_shrinkage(const Evidence& all) {
  const std::vector<double> before = vertex_areas(all.white.positions, all.white.faces);
  const std::vector<double> after = vertex_areas(all.sphere, all.white.faces);
  const double scale = 4 * pi / std::accumulate(before.begin(), before.end(), 0.0);
  Worst worst;
  for (Index i = 0; i < static_cast<Index>(before.size()); ++i)
    worst.consider(scale * all.weights[i] / (after[i] + 1e-300), i);
  return worst;
}

/// What a vertex says of the match, or the weighted sum of that.
struct Witness {
  double weight = 0;
  /// The squares of the depths' difference, and of both depths.
  double mismatch = 0;
  double signal = 0;
  /// From the template's position to its own, over the template's radius of gyration.
  Vec3 offset{};
  Index vertex = 0;
};

std::vector<Witness> witnesses_of(const Evidence& all) {
  const auto wanted = [&](Index i) {
    const double* p = &all.positions_of_template[std::size_t{3} * i];
    return Vec3{p[0], p[1], p[2]};
  };
  const bool has_positions = !all.positions_of_template.empty();
  const Spread own(all.depth, all.weights);
  const Spread theirs(all.depth_of_template, all.weights);
  const auto count = static_cast<Index>(all.weights.size());
  std::vector<Witness> witnesses;
  registration::PointPairs pairs{};
  for (Index i = 0; i < count; i += 1 + count / 10000) {
    if (all.weights[i] == 0) continue;
    const double a = own.score(all.depth[i]);
    const double b = theirs.score(all.depth_of_template[i]);
    witnesses.push_back({all.weights[i], (a - b) * (a - b), a * a + b * b, {}, i});
    if (has_positions)
      pairs = pairs + registration::PointPairs::of(all.white.positions[i], wanted(i), all.weights[i]);
  }
  if (!has_positions) return witnesses;
  const registration::Pose pose = fitted_pose(pairs);
  const double radius = std::sqrt(pairs.centred().q_squared / pairs.mass);
  for (Witness& witness : witnesses)
    witness.offset = (1 / radius) * (pose(all.white.positions[witness.vertex]) - wanted(witness.vertex));
  return witnesses;
}

struct LocalFlaws {
  /// 0 where the depths agree, and 1 where they are unrelated.
  Worst mismatch;
  Worst offset;
};

/// Over windows of about the size of a region, which still hold some dozens of vertices on a coarse mesh.
LocalFlaws worst_windows(const Evidence& all) {
  const std::vector<Witness> witnesses = witnesses_of(all);
  double whole = 0;
  for (const Witness& witness : witnesses) whole += witness.weight;
  const double edge =
      std::cos(std::clamp(std::sqrt(100.0 / static_cast<double>(witnesses.size())), 0.35, pi));
  const maps::Grid centres{10};
  LocalFlaws flaws;
  for (Index node = 0; node < centres.node_count(); ++node) {
    const Vec3 centre = normalized(centres.point(node));
    Witness total;
    Worst nearest;
    for (const Witness& witness : witnesses) {
      const double nearness = dot(centre, all.sphere[witness.vertex]) - edge;
      if (nearness <= 0) continue;
      const double weight = witness.weight * nearness;
      total = {total.weight + weight, total.mismatch + weight * witness.mismatch,
               total.signal + weight * witness.signal, total.offset + weight * witness.offset};
      nearest.consider(nearness, witness.vertex);
    }
    // A full window holds twice this.
    if (total.weight <= whole * (1 - edge) * (1 - edge) / 8) continue;
    // Where both are flat, small differences mean nothing.
    const double mismatch = total.mismatch / greater(total.signal, total.weight);
    const double offset = norm(total.offset) / total.weight;
    flaws.mismatch.consider(mismatch, nearest.vertex);
    flaws.offset.consider(offset, nearest.vertex);
  }
  return flaws;
}

}  // namespace

std::string examine(const Evidence& evidence, Report& report) {
  const double area = std::accumulate(evidence.weights.begin(), evidence.weights.end(), 0.0);
  if (!(area > 0)) return "none of the vertices that count lies in the template's cortex";
  const LocalFlaws flaws = worst_windows(evidence);
  const Worst shrinkage = largest_shrinkage(evidence);
  report.figures["local_mismatch"] = flaws.mismatch.value;
  if (!evidence.positions_of_template.empty()) report.figures["local_offset"] = flaws.offset.value;
  report.figures["shrinkage"] = shrinkage.value;
  const auto shown = [](double value) { return text(std::setprecision(2), value); };
  const auto near = [&](const Worst& worst) { return " in " + evidence.name_place(worst.vertex); };
  if (is_pial(evidence, area))
    return "its sulci are sharper than its crowns, so it seems to be a pial surface and not a white one";
  if (shrinkage.value > most_shrinkage)
    return text("its area shrinks ", std::lround(shrinkage.value), " times", near(shrinkage));
  if (flaws.offset.value > most_offset) return "it lies far from the template's place" + near(flaws.offset);
  if (flaws.mismatch.value > most_mismatch)
    return "its folds do not match the template's" + near(flaws.mismatch);
  if (flaws.offset.value * flaws.mismatch.value > most_slip)
    return "it seems to have slipped by a fold" + near(flaws.offset);
  if (const double correlation = report.figures.at("correlation_1"); correlation < least_correlation)
    return "its depth correlates only " + shown(correlation) + " with the template's, and least" +
           near(flaws.mismatch);
  if (const double distortion = report.figures.at("area_distortion"); distortion > most_area_distortion)
    return "its area distortion is " + shown(distortion) + ", and it shrinks most" + near(shrinkage);
  return {};
}

}  // namespace flo::detail::cortex
