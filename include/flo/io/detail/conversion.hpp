#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "flo/io/detail/normals.hpp"
#include "flo/io/detail/source.hpp"

namespace flo::detail::files {

/// The normals for another format, into which none of the NaN that exporters leave on flat faces may go.
inline std::vector<Vec3> finite_normals(const Source& source, const Coordinates& positions,
                                        Warnings& warnings) {
  std::vector<Vec3> normals = updated_normals(source, source.normals, positions, warnings);
  for (Vec3& normal : normals) {
    if (!is_finite(normal)) normal = {0, 0, 0};
  }
  return normals;
}

/// One normal for each vertex, or none where the source has none.
inline std::vector<Vec3> vertex_normals(const Source& source, const Coordinates& positions) {
  Warnings none;
  if (source.normals.empty() || source.normals.binding == Element::vertex) {
    return finite_normals(source, positions, none);
  }
  Attribute<Vec3> merged;
  merged.values.assign(source.vertex_count(), {0, 0, 0});
  for_each_corner(source.polygons, [&](Index face, Index corner) {
    const Index i = source.normals.index(source.polygons, face, corner);
    if (i < 0 || !is_finite(source.normals.values[i])) return;
    merged.values[source.polygons.vertices[corner]] += normalized(source.normals.values[i]);
  });
  for (Vec3& normal : merged.values) normal = normalized(normal);
  return updated_normals(source, merged, positions, none);
}

inline Uv uv_at(const Source& source, Index corner) {
  const Index i = source.uvs.index(source.polygons, 0, corner);
  return i < 0 ? Uv{0, 0} : source.uvs.values[i];
}

/// One texture coordinate for each vertex, or none where the source has none or has seams.
inline std::vector<Uv> vertex_uvs(const Source& source) {
  if (source.uvs.empty() || source.uvs.binding == Element::vertex) return source.uvs.values;
  std::vector<Uv> uvs(source.vertex_count());
  const std::vector<Index>& vertices = source.polygons.vertices;
  for (Index corner = 0; corner < source.polygons.corner_count(); ++corner) {
    uvs[vertices[corner]] = uv_at(source, corner);
  }
  for (Index corner = 0; corner < source.polygons.corner_count(); ++corner) {
    if (uvs[vertices[corner]] != uv_at(source, corner)) return {};
  }
  return uvs;
}

inline std::uint8_t color_byte(float channel) {
  return static_cast<std::uint8_t>(std::lround(255 * channel));
}

inline void warn_of_loss(bool is_lost, std::string_view format, const std::string& what, Warnings& warnings) {
  if (is_lost) warnings.push_back(std::string(format) + " cannot hold " + what + "; PLY would keep them");
}

/// The positions as single precision holds them. Those too large for it stay as they are.
inline Coordinates rounded_to_float(const Coordinates& positions) {
  Coordinates rounded(positions.rows(), 3);
  std::transform(positions.data(), positions.data() + positions.size(), rounded.data(),
                 [](double value) { return fits_float(value) ? static_cast<float>(value) : value; });
  return rounded;
}

inline Vec3 triangle_vector(const Source& source, const Coordinates& positions, Index triangle) {
  const Vec3 apex = point(positions, source.vertex(triangle, 0));
  return cross(point(positions, source.vertex(triangle, 1)) - apex,
               point(positions, source.vertex(triangle, 2)) - apex);
}

/// Counts the triangles whose area vector rounding to float would change by half its length or more,
/// which takes in all that collapse or flip.
inline Index count_crushed(const Source& source, const Coordinates& exact, const Coordinates& rounded) {
  // No edge changes by more than this, so most triangles are safe without a look at their rounded corners.
  const double slack = 4 * (rounded - exact).cwiseAbs().maxCoeff();
  Index crushed = 0;
  const Index count = source.polygons.triangle_count();
#ifdef _OPENMP
#pragma omp parallel for reduction(+ : crushed) if (count > rows_per_block)
#endif
  for (Index triangle = 0; triangle < count; ++triangle) {
    const Vec3 apex = point(exact, source.vertex(triangle, 0));
    const Vec3 a = point(exact, source.vertex(triangle, 1)) - apex;
    const Vec3 b = point(exact, source.vertex(triangle, 2)) - apex;
    const Vec3 area = cross(a, b);
    if (dot(area, area) > 12 * slack * slack * (dot(a, a) + dot(b, b) + slack * slack)) continue;
    const Vec3 change = triangle_vector(source, rounded, triangle) - area;
    if (norm(area) > 0 && 2 * norm(change) >= norm(area)) ++crushed;
  }
  return crushed;
}

inline Index count_crushed(const Source& source, const Coordinates& exact) {
  return count_crushed(source, exact, rounded_to_float(exact));
}

inline void warn_of_crushing(const std::string& format, Index crushed, Warnings& warnings) {
  if (crushed == 0) return;
  warnings.push_back(format + "'s single precision collapses, flips or badly distorts " +
                     counted(crushed, "triangle", "triangles") + "; PLY, OBJ and OFF keep double precision");
}

}  // namespace flo::detail::files
