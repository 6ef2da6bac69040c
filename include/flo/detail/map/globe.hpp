#pragma once

// A caller's mesh of a sphere, of any centre and radius, as unit vectors.

#include <cmath>
#include <string>
#include <utility>

#include "flo/detail/core/short_text.hpp"
#include "flo/detail/map/locator.hpp"
#include "flo/detail/map/moebius.hpp"
#include "flo/detail/surface/loading.hpp"

namespace flo::detail::maps {

/// In the caller's numbering.
struct Globe {
  /// For messages, such as "the template".
  std::string name;
  Array<Vec3> directions;
  Array<Face> faces;
  Vec3 centre{};
  double radius = 1;

  [[nodiscard]] Index vertex_count() const { return static_cast<Index>(directions.size()); }
  [[nodiscard]] Index face_count() const { return static_cast<Index>(faces.size()); }
};

/// Of the sphere that fits the faces' first corners best, in units of `size`. The origin, if it is near that.
template <class Backend>
Vec3 centre_of(Backend& backend, const Globe& globe, double size) {
  const Vec3* x = globe.directions.data();
  const Face* faces = globe.faces.data();
  const double share = 1.0 / globe.face_count();
  const Vec3 mean = sum<Vec3>(backend, globe.face_count(), [=] FLO_KERNEL(Index f) {
    return (share / size / 3) * (x[faces[f][0]] + x[faces[f][1]] + x[faces[f][2]]);
  });
  const auto m = sum<spherical::Moments>(backend, 3 * globe.face_count(), [=] FLO_KERNEL(Index corner) {
    const Vec3 p = (1 / size) * x[faces[corner / 3][corner % 3]] - mean;
    spherical::Moments own = spherical::moments_of(p, share / 3);
    own.first = (dot(p, p) / 2) * own.first;
    return own;
  });
  const Vec3 a{m.squares.x, m.products.z, m.products.y};
  const Vec3 b{m.products.z, m.squares.y, m.products.x};
  const Vec3 c{m.products.y, m.products.x, m.squares.z};
  const Vec3 centre = mean + spherical::solved(a, b, c, m.first);
  return norm(centre) > 1e-3 * std::sqrt(m.squares.x + m.squares.y + m.squares.z) ? centre : Vec3{};
}

/// Throws InputError unless the mesh is round.
template <class Backend>
Globe load_globe(Backend& backend, const MeshView& mesh, std::string name) {
  Globe globe{std::move(name), {}, {}};
  try {
    check_sizes(mesh);
    globe.directions = import_rows<Vec3>(backend, mesh.positions);
    globe.faces = import_rows<Face>(backend, mesh.triangles);
    if (count_flaws(backend, globe.directions, globe.faces).fatal > 0)
      check_mesh(HostMesh{downloaded(backend, globe.directions), downloaded(backend, globe.faces)}.view());
  } catch (const InputError& error) {
    throw InputError(globe.name + ": " + error.what());
  }
  Vec3* x = globe.directions.data();
  const auto* corners = reinterpret_cast<const Index*>(globe.faces.data());
  const double size = greater(bounding_box(backend, x, corners, 3 * globe.face_count()).radius(), 1e-300);
  const Vec3 centre = centre_of(backend, globe, size);
  const auto distance = [=] FLO_KERNEL(Index corner) {
    const Vec3 offset = (1 / size) * x[corners[corner]] - centre;
    return Box{{dot(offset, offset), 0, 0}, {dot(offset, offset), 0, 0}};
  };
  const Box range = reduce(backend, 3 * globe.face_count(), empty_box(), distance, Plus{});
  if (!(range.low.x > 0.8 * range.high.x)) {
    throw InputError(globe.name + " is not a sphere: its vertices lie between " +
                     short_text(size * std::sqrt(range.low.x)) + " and " +
                     short_text(size * std::sqrt(range.high.x)) + " from its centre");
  }
  globe.centre = size * centre;
  globe.radius = size * (std::sqrt(range.low.x) + std::sqrt(range.high.x)) / 2;
  backend.for_each(globe.vertex_count(), [=] FLO_KERNEL(Index i) {
    const Vec3 offset = (1 / size) * x[i] - centre;
    x[i] = dot(offset, offset) > 0 ? normalized(offset) : Vec3{0, 0, 1};
  });
  return globe;
}

/// Where each direction(i) lies. Throws InputError if the faces leave more than `most_uncovered` of them out.
template <class Backend, class Direction>
Array<Place> locate(Backend& backend, const Locator locator, const std::string& name, Index count,
                    Direction direction, Index most_uncovered = 0) {
  Array<Place> result(backend, count);
  Place* places = result.data();
  backend.for_each_search(count, [=] FLO_KERNEL(Index i) { places[i] = locator(direction(i)); });
  const auto is_uncovered = [=] FLO_KERNEL(Index i) { return places[i].corners[0] == none ? 1 : 0; };
  if (sum<Index>(backend, count, is_uncovered) <= most_uncovered) return result;
  const auto hole = [=] FLO_KERNEL(Index i) {
    return places[i].corners[0] == none ? Box{direction(i), direction(i)} : empty_box();
  };
  const Box holes = reduce(backend, count, empty_box(), hole, Plus{});
  const Vec3 middle = normalized(holes.centre());
  throw InputError(name + " does not cover the sphere: there are no faces around the direction " +
                   short_text(middle.x) + ", " + short_text(middle.y) + ", " + short_text(middle.z));
}

}  // namespace flo::detail::maps
