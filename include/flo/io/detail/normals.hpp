#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "flo/io/detail/copies.hpp"
#include "flo/io/detail/source.hpp"

namespace flo::detail::files {

inline bool is_finite(Vec3 v) { return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z); }

/// A sum of area vectors, for the mesh as it came and as it is now.
struct Facing {
  Vec3 before{0, 0, 0};
  Vec3 after{0, 0, 0};

  void add(const Facing& other) {
    before += other.before;
    after += other.after;
  }
};

inline Facing facing_of(const Source& source, const Coordinates& positions, Index face) {
  return {area_vector(source.positions, source.polygons, face),
          area_vector(positions, source.polygons, face)};
}

/// Calls visit(face, corner) for every corner.
template <class Visit>
void for_each_corner(const Polygons& polygons, const Visit& visit) {
  for (Index face = 0; face < polygons.count(); ++face) {
    for (Index corner = polygons.starts[face]; corner < polygons.starts[face + 1]; ++corner)
      visit(face, corner);
  }
}

/// The corners at one point whose normals are equal: the surface is smooth across them, even where the
/// file stores that normal, or the vertex, once for each.
class SmoothFans {
 public:
  SmoothFans(const Source& source, const Coordinates& positions, const Attribute<Vec3>& normals)
      : normals_(normals), ends_(source.vertex_count() + 1), faces_(source.polygons.count()) {
    const Polygons& polygons = source.polygons;
    for (Index face = 0; face < polygons.count(); ++face) faces_[face] = facing_of(source, positions, face);
    const std::vector<Index> first = first_copies(source.vertex_count(), [&](Index vertex) {
      return std::array{point(source.positions, vertex), point(positions, vertex)};
    });
    for (Index corner = 0; corner < polygons.corner_count(); ++corner) {
      if (normals.of_corner[corner] >= 0) ++ends_[first[polygons.vertices[corner]] + 1];
    }
    std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
    uses_.resize(ends_.back());
    for_each_corner(polygons, [&](Index face, Index corner) {
      const Index normal = normals.of_corner[corner];
      if (normal >= 0) uses_[ends_[first[polygons.vertices[corner]]]++] = {normal, face};
    });
    Index begin = 0;
    for (const Index end : ends_) {
      std::sort(uses_.begin() + begin, uses_.begin() + end, [&](Use a, Use b) { return key(a) < key(b); });
      begin = end;
    }
  }

  /// Calls visit(normal, facing of its fan) for every corner that has a normal.
  template <class Visit>
  void for_each(const Visit& visit) const {
    Index begin = 0;
    for (const Index vertex_end : ends_) {
      while (begin < vertex_end) {
        Facing fan;
        Index end = begin;
        for (; end < vertex_end && key(uses_[end]) == key(uses_[begin]); ++end)
          fan.add(faces_[uses_[end].face]);
        for (; begin < end; ++begin) visit(uses_[begin].normal, fan);
      }
    }
  }

 private:
  struct Use {
    Index normal, face;
  };

  [[nodiscard]] std::array<double, 3> key(Use use) const {
    const Vec3 normal = normals_.values[use.normal];
    return components(is_finite(normal) ? normal : Vec3{0, 0, 0});
  }

  const Attribute<Vec3>& normals_;
  std::vector<Index> ends_;
  std::vector<Facing> faces_;
  std::vector<Use> uses_;
};

inline void warn_of_misfits(const SmoothFans& fans, const std::vector<Facing>& sums, Warnings& warnings) {
  const double cos_30_degrees = std::sqrt(0.75);
  const auto fits = [&](Vec3 a, Vec3 b) { return dot(a, b) >= cos_30_degrees * norm(a) * norm(b); };
  std::vector<bool> misfits(sums.size());
  fans.for_each([&](Index normal, const Facing& fan) {
    if (fits(fan.before, sums[normal].before) && !fits(fan.after, sums[normal].after)) misfits[normal] = true;
  });
  if (const auto count = std::count(misfits.begin(), misfits.end(), true); count > 0) {
    warnings.push_back(counted(count, "normal is", "normals are") +
                       " shared by faces that no longer face one way; recompute the normals before shading");
  }
}

/// Copies of a vertex that had one normal go on having one, so that a seam does not show.
inline void share_among_copies(const Source& source, const Attribute<Vec3>& normals,
                               const Coordinates& positions, std::vector<Facing>& sums) {
  const std::vector<Index> first = first_copies(source.vertex_count(), [&](Index vertex) {
    return std::array{point(source.positions, vertex), point(positions, vertex), normals.values[vertex]};
  });
  for (Index vertex = 0; vertex < source.vertex_count(); ++vertex) {
    if (first[vertex] != vertex) sums[first[vertex]].add(sums[vertex]);
  }
  for (Index vertex = 0; vertex < source.vertex_count(); ++vertex) sums[vertex] = sums[first[vertex]];
}

/// The file's normals for new positions, shared as before and on the same side of the surface.
/// A normal whose faces have not turned keeps its value.
inline std::vector<Vec3> updated_normals(const Source& source, const Attribute<Vec3>& normals,
                                         const Coordinates& positions, Warnings& warnings) {
  if (normals.empty()) return {};
  const Polygons& polygons = source.polygons;
  std::vector<Facing> sums(normals.values.size());
  if (normals.binding == Element::corner) {
    const SmoothFans fans(source, positions, normals);
    fans.for_each([&](Index normal, const Facing& fan) { sums[normal].add(fan); });
    warn_of_misfits(fans, sums, warnings);
  } else {
    Facing facing;
    for_each_corner(polygons, [&](Index face, Index corner) {
      if (corner == polygons.starts[face]) facing = facing_of(source, positions, face);
      sums[normals.index(polygons, face, corner)].add(facing);
    });
    if (normals.binding == Element::vertex) share_among_copies(source, normals, positions, sums);
  }
  std::vector<Vec3> values = normals.values;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Vec3 unit = normalized(sums[i].after);
    if (same_bits(sums[i].before, sums[i].after) || !(dot(unit, unit) > 0)) continue;
    values[i] = dot(values[i], sums[i].before) < 0 ? -unit : unit;
  }
  return values;
}

}  // namespace flo::detail::files
