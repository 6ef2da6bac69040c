#pragma once

// Meshes for tests and benchmarks. The generated ones are manifold and face outwards.

#include <filesystem>

#include "flo/types/mesh.hpp"

namespace flo::test {

inline constexpr double full_turn = 6.283185307179586;

struct Shape {
  Positions V;
  Triangles F;
};

/// The unit sphere, with 10 * 4^level + 2 vertices.
Shape icosphere(int level);

/// An icosphere with these half axes.
Shape ellipsoid(int level, double a = 1.5, double b = 1, double c = 0.7);

/// An icosphere whose radius varies smoothly, by at most `height`.
Shape bumpy_sphere(int level, unsigned seed = 1, double height = 0.2);

/// By default the Clifford torus, whose energy of pi/2 is the least that a torus can have.
Shape torus(int around = 48, int across = 32, double major = 1.4142135623730951, double minor = 1);

/// The Clifford torus with a minor radius of 1 + 0.08 sin 6u cos 4v; its energy is 6.04 at the default size.
Shape bumpy_torus(int around = 96, int across = 64);

/// A closed slab with `genus` holes through it, rounded by `level` subdivisions.
Shape surface_of_genus(int genus, int level = 1);

/// The unit disk with bumps along z, and one boundary loop: the last 6 * rings vertices. Flat at height 0.
Shape bumpy_disk(int rings = 12, double height = 0.15);

/// A cylinder of radius 1 along z, closed by a half sphere at each end.
Shape tube(double length, int around = 16);

/// A ball of radius about 1 with thin arms of this length. Its genus is 0.
Shape star(int arms, double arm_length = 3);

/// Two unit balls joined by a neck of this radius and of length 1.
Shape dumbbell(double neck_radius = 0.1, int around = 24);

Shape read_shape(const std::filesystem::path& path);

/// Keenan Crane's cow, as bundled: 2,930 vertices.
Shape spot();

/// Loop subdivision of a closed shape. The old vertices keep their numbers.
Shape loop_subdivide(const Shape& shape, int levels = 1);

/// The same surface, with its vertices, its triangles and their first corners in a random order.
Shape shuffled(const Shape& shape, unsigned seed);

/// Both shapes in one mesh, `a` first. Neither is moved.
Shape joined(const Shape& a, const Shape& b);

/// That many triangles at random places: around one vertex, or in pairs along one edge.
Shape crowded_fan(Index count);
Shape crowded_book(Index count);

}  // namespace flo::test
