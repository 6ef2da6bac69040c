#pragma once

// The colourings, as values at the corners of triangles.

#include <optional>

#include "colors.hpp"
#include "flo/detail/engine/run.hpp"
#include "flo/detail/operators/operators.hpp"
#include "patches.hpp"

namespace flo::detail::drawing {

using picture::Skin;

/// Two for each corner.
using Uvs = std::vector<double>;

/// The value that all but a few stay under, so that those few do not take the whole scale.
inline double usual_limit(std::vector<double> values, double share) {
  const auto place =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

/// Each triangle by the ratio of its map's singular values, from 1 to `limit`.
inline Skin distortion_skin(const Points& before, const Points& after, const Corners& F,
                            std::optional<double> limit) {
  std::vector<double> ratios(F.rows(), 1);
  double weighted = 0;
  double total_area = 0;
  for (Index t = 0; t < count_of(F); ++t) {
    const Edges from = edges_of(before.data(), face_at(F, t));
    const Edges to = edges_of(after.data(), face_at(F, t));
    const double area = norm(area_vector(from));
    if (has_no_area(from, area)) continue;
    ratios[t] = distortion(half_cotangents(from, area), to, norm(area_vector(to)));
    weighted += area * ratios[t];
    total_area += area;
  }
  const picture::Legend legend =
      legend_of(text("distortion (1 is conformal), mean ", std::setprecision(4),
                     total_area > 0 ? weighted / total_area : 1),
                1, limit ? *limit : 1 + rounded_up(std::max(usual_limit(ratios, 0.98) - 1, 0.1)));
  CornerValues corners(F.size());
  for (Index corner = 0; corner < F.size(); ++corner) {
    corners[corner] = narrow({share_of(legend, ratios[corner / 3]), 0, 0});
  }
  return {Coloring::distortion, std::move(corners), legend};
}

/// At each vertex, in units of the curvature of a sphere of the mesh's area.
inline std::vector<double> curvatures(const Coordinates& V, const Corners& F, const Placement& placement) {
  StageOptions options;
  options.device = "host";
  std::vector<double> masses(V.rows());
  std::vector<double> normals(V.size());
  std::vector<double> values(V.rows());
  with_engine(MeshView{view_of(V), view_of(F)}, options, [&](std::unique_ptr<Engine> engine) {
    static_cast<Operators&>(*engine).measure({masses.data(), normals.data(), values.data()});
  });
  for (double& value : values) {
    value *= placement.size;
    if (!std::isfinite(value))
      throw InputError("the curvature overflows in the mesh's units; rescale the mesh");
  }
  return values;
}

inline double curvature_limit(std::vector<double> values) {
  for (double& value : values) value = std::abs(value);
  return rounded_up(std::max(usual_limit(std::move(values), 0.9), 2.0));
}

inline Skin curvature_skin(const std::vector<double>& values, const Corners& F, double limit) {
  const picture::Legend legend = legend_of("mean curvature (1 is a sphere of equal area)", -limit, limit);
  CornerValues corners(F.size());
  for (Index corner = 0; corner < F.size(); ++corner) {
    corners[corner] = narrow({share_of(legend, values[vertex_at(F, corner)]), 0, 0});
  }
  return {Coloring::curvature, std::move(corners), legend};
}

inline CornerValues scaled_uvs(const Uvs& uvs, double factor) {
  const auto bounded = [&](double value) { return std::abs(factor * value) < 1e9 ? factor * value : 0; };
  CornerValues corners(uvs.size() / 2);
  for (std::size_t row = 0; row < corners.size(); ++row)
    corners[row] = narrow({bounded(uvs[2 * row]), bounded(uvs[2 * row + 1]), 0});
  return corners;
}

inline Skin texture_skin(const Uvs& uvs) { return {Coloring::texture, scaled_uvs(uvs, 1)}; }

/// Follows the texture coordinates if they cover the mesh, and otherwise is laid on it in patches.
inline Skin checker_skin(const Points& before, const Corners& F, const Stars& stars, const Uvs& uvs) {
  constexpr double squares = 1600;
  double uv_area = 0;
  Index mapped = 0;
  for (std::size_t row = 0; 2 * row < uvs.size(); row += 3) {
    const auto at = [&](int k) { return Vec3{uvs[2 * (row + k)], uvs[2 * (row + k) + 1], 0}; };
    const double area = norm(area_vector(edges_of(at(0), at(1), at(2))));
    if (!(area > 0 && std::isfinite(area))) continue;
    uv_area += area;
    ++mapped;
  }
  if (mapped > 0.9 * count_of(F)) return {Coloring::checker, scaled_uvs(uvs, std::sqrt(squares / uv_area))};
  return {Coloring::checker, Patchwork(before, F, stars, squares).take()};
}

}  // namespace flo::detail::drawing
