// Closes a scan's holes. See docs/fill.md.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "flo/detail/core/partition.hpp"
#include "flo/detail/fill/patches.hpp"
#include "flo/detail/fill/spanning.hpp"
#include "flo/detail/follow/restate.hpp"
#include "flo/fill.hpp"

namespace flo::detail::filling {

/// The faces after an assembly's old ones that touch or cross any other.
using FindCrossings = std::function<std::vector<Index>(const Assembly&)>;

class Filler {
 public:
  /// The workshop and the scan must outlive this.
  Filler(const Workshop& workshop, const FillOptions& options, const Scan& scan, FindCrossings find_crossings)
      : scan_(scan),
        shaper_(workshop, options, scan),
        find_crossings_(std::move(find_crossings)),
        rims_(rims_of(scan)) {
    const std::vector<bool> is_edge = are_edges_of_sheets(scan, rims_);
    for (std::size_t k = 0; k < rims_.size(); ++k) {
      if (!is_edge[k] && rims_[k].size() <= options.largest.value_or(max_vertices))
        holes_.push_back(&rims_[k]);
    }
  }

  /// Fills in the report's figures, warnings and status.
  std::vector<Patch> fill(Report& report) {
    std::vector<Patch> open;
    for (const Rim* rim : holes_) {
      std::vector<Face> faces = Spanner(scan_, *rim).span();
      if (!faces.empty()) open.push_back(patch_for(scan_, *rim, std::move(faces)));
    }
    // Without contact a patch can also leave a crossing that it starts with.
    for (const bool keeps_apart : {false, true}) {
      if (!open.empty()) open = accept(shaped(open, keeps_apart, report), open);
    }
    const std::size_t shaped_count = closed_.size();
    if (!open.empty()) open = accept(open, open);
    if (closed_.size() > shaped_count)
      report.warnings.push_back(
          std::to_string(closed_.size() - shaped_count) +
          " holes are only spanned by flat triangles, since a smooth patch would cross the surface");
    std::sort(closed_.begin(), closed_.end(), [](const Patch& a, const Patch& b) { return a.rim < b.rim; });
    report.figures = {{"holes_closed", closed_.size()}, {"boundaries_left", rims_.size() - closed_.size()}};
    report.status = closed_.size() == holes_.size() ? Status::converged : Status::stalled;
    if (report.status == Status::stalled) {
      std::size_t k = 0;
      while (k < closed_.size() && closed_[k].rim == holes_[k]) ++k;
      report.reason = std::to_string(holes_.size() - closed_.size()) + " of " +
                      std::to_string(holes_.size()) +
                      " holes stay open, since a patch would cross the surface; the first is at vertex " +
                      std::to_string(holes_[k]->vertices[0]);
    }
    return closed_;
  }

 private:
  static constexpr int least_rounds = 3;
  static constexpr int most_rounds = 6;

  std::vector<Patch> shaped(std::vector<Patch> patches, bool keeps_apart, Report& report) const {
    for (int round = 0; round < most_rounds; ++round) {
      shaper_.refine(patches, /*is_curved=*/round > 0);
      std::vector<double> areas;
      areas.reserve(patches.size());
      for (const Patch& patch : patches) areas.push_back(area_of(patch.mesh));
      report.named_iterations["descent"] += shaper_.bend(patches, keeps_apart);
      bool has_grown = round + 1 < least_rounds;
      for (std::size_t k = 0; k < areas.size(); ++k)
        has_grown = has_grown || area_of(patches[k].mesh) > 1.15 * areas[k];
      if (!has_grown) break;
    }
    return patches;
  }

  /// Keeps the candidates that are sound. Returns the starts of the others.
  std::vector<Patch> accept(const std::vector<Patch>& candidates, const std::vector<Patch>& starts) {
    std::vector<Patch> all = closed_;
    all.insert(all.end(), candidates.begin(), candidates.end());
    const Assembly whole = whole_with(scan_.mesh, all);
    std::vector<bool> is_faulty(all.size());
    const auto blame = [&](Index face) {
      if (face >= whole.old_faces)
        is_faulty[span_holding(whole.first_faces.data(), static_cast<Index>(all.size()), face)] = true;
    };
    for (const Index face : find_crossings_(whole)) blame(face);
    const EdgeRings edges(whole.mesh.faces, static_cast<Index>(whole.mesh.positions.size()));
    for (Index corner = 3 * whole.old_faces; corner < edges.corner_count(); ++corner) {
      if (!edges.is_regular(corner)) blame(corner / 3);
    }
    std::vector<Patch> refused;
    const std::size_t first = closed_.size();
    for (std::size_t k = 0; k < candidates.size(); ++k) {
      if (is_faulty[first + k]) {
        refused.push_back(starts[k]);
      } else {
        closed_.push_back(candidates[k]);
      }
    }
    return refused;
  }

  const Scan& scan_;
  Shaper shaper_;
  FindCrossings find_crossings_;
  std::vector<Rim> rims_;
  std::vector<const Rim*> holes_;
  std::vector<Patch> closed_;
};

/// The caller's mesh and the patches. All of a patch has the values of the nearest place on its rim.
/// `corners` is that of remeshing::Input.
inline NewMesh new_mesh_of(const Assembly& whole, const std::vector<Patch>& patches,
                           const std::vector<Index>& corners) {
  NewMesh made{
      whole.mesh.faces, std::vector<Origin>(whole.mesh.positions.size(), {none, {}}), {}, {}, {}, whole.held,
      whole.old_faces};
  const auto at_corner = [](Index corner) {
    Origin origin{corner / 3, {}};
    origin.weights[corner % 3] = 1;
    return origin;
  };
  for (Index corner = 0; corner < 3 * whole.old_faces; ++corner) {
    made.of_vertices[made.faces[corner / 3][corner % 3]] = made.of_corners.emplace_back(at_corner(corner));
    if (corner % 3 == 0) made.of_faces.push_back(corner / 3);
  }
  for (std::size_t k = 0; k < patches.size(); ++k) {
    const Rim& rim = *patches[k].rim;
    const std::vector<Vec3>& x = patches[k].mesh.positions;
    std::vector<Origin> origins;
    for (const Vec3& p : x) {
      const auto nearest = std::min_element(x.begin(), x.begin() + rim.size(), [&](Vec3 a, Vec3 b) {
        return dot(a - p, a - p) < dot(b - p, b - p);
      });
      const Index corner = EdgeRings::previous_in_face(rim.corners[nearest - x.begin()]);
      origins.push_back(at_corner(corners.empty() ? corner : corners[corner]));
    }
    std::copy(origins.begin() + rim.size(), origins.end(),
              made.of_vertices.begin() + whole.first_vertices[k]);
    for (const Face& face : patches[k].mesh.faces) {
      made.of_corners.insert(made.of_corners.end(), 3, origins[face[0]]);
      made.of_faces.push_back(origins[face[0]].triangle);
    }
  }
  return made;
}

}  // namespace flo::detail::filling
