#pragma once

// The sphere as an octahedron with each edge cut into `size` parts. A point finds its cell by arithmetic
// alone. A node is three integers whose magnitudes add up to `size`.

#include <cmath>

#include "flo/detail/geometry/triangle.hpp"

namespace flo::detail::maps {

/// Where a point lies in a triangle mesh.
struct Place {
  Face corners;
  Triple<float> weights;
};

struct Grid {
  Index size;

  [[nodiscard]] FLO_HD Index node_count() const { return 4 * size * size + 2; }
  [[nodiscard]] FLO_HD Index cell_count() const { return 8 * size * size; }

  /// A cell, by its octant's signs and by the lowest corner of its square in that octant.
  struct Cell {
    Triple<int> signs;
    Index i;
    Index j;
    bool is_inverted;
  };

  /// Nodes are numbered in rings from the north pole to the equator, and then from the south pole.
  [[nodiscard]] FLO_HD Index node(Index i, Index j, bool is_south) const {
    const Index ring = std::abs(i) + std::abs(j);
    const Index around = j > 0 || (j == 0 && i > 0) ? ring - i : 3 * ring + i;
    return (is_south && ring < size ? northern_count() : 0) + (ring == 0 ? 0 : first_of(ring) + around);
  }

  /// The node on the octahedron, whose corners are unit vectors.
  [[nodiscard]] FLO_HD Vec3 point(Index node) const {
    const bool is_south = node >= northern_count();
    if (is_south) node -= northern_count();
    if (node == 0) return {0, 0, is_south ? -1.0 : 1.0};
    const auto ring = static_cast<Index>((1 + std::sqrt(2.0 * node - 1)) / 2);
    const Index around = node - first_of(ring);
    const Index i = around < 2 * ring ? ring - around : around - 3 * ring;
    const Index j = (around < 2 * ring ? 1 : -1) * (ring - std::abs(i));
    const Index k = (is_south ? -1 : 1) * (size - ring);
    return (1.0 / size) * Vec3{static_cast<double>(i), static_cast<double>(j), static_cast<double>(k)};
  }

  /// Its share of the sphere, nearly.
  [[nodiscard]] FLO_HD double share_of(Index node) const {
    const double length = norm(point(node));
    return 1 / (4 * pi * size * size * length * length * length);
  }

  /// Row i + j of an octant has 2 (i + j) + 1 cells, of which the inverted ones belong to the squares before.
  [[nodiscard]] FLO_HD Index number(const Cell& cell) const {
    const int octant =
        (cell.signs[0] < 0 ? 1 : 0) + (cell.signs[1] < 0 ? 2 : 0) + (cell.signs[2] < 0 ? 4 : 0);
    const Index inverted = cell.is_inverted ? 1 : 0;
    const Index row = cell.i + cell.j + inverted;
    return octant * size * size + row * row + 2 * cell.j + inverted;
  }

  [[nodiscard]] FLO_HD Cell cell(Index number) const {
    const Index octant = number / (size * size);
    const Index within = number - octant * size * size;
    const auto row = static_cast<Index>(std::sqrt(within + 0.5));
    const Index inverted = (within - row * row) % 2;
    const Index j = (within - row * row) / 2;
    return {{{1 - 2 * (octant & 1), 1 - (octant & 2), 1 - (octant & 4) / 2}},
            row - inverted - j,
            j,
            inverted != 0};
  }

  /// The corner at the right angle of its square, then those that differ from it in i and in j.
  [[nodiscard]] FLO_HD Face corners(const Cell& cell) const {
    const auto at = [&](Index i, Index j) {
      return node(cell.signs[0] * i, cell.signs[1] * j, cell.signs[2] < 0);
    };
    const Index near = cell.is_inverted ? 1 : 0;
    return {{at(cell.i + near, cell.j + near), at(cell.i + 1 - near, cell.j + near),
             at(cell.i + near, cell.j + 1 - near)}};
  }

  /// Anticlockwise from outside.
  [[nodiscard]] FLO_HD Face face(Index number) const {
    const Cell own = cell(number);
    const Face at = corners(own);
    return own.signs[0] * own.signs[1] * own.signs[2] > 0 ? at : Face{{at[0], at[2], at[1]}};
  }

  struct Spot {
    Cell cell;
    /// The weights of the cell's second and third corners.
    float u;
    float v;
  };

  /// Of a direction, which need not be a unit vector.
  [[nodiscard]] FLO_HD Spot spot(Vec3 p) const {
    const double scale = size / (std::abs(p.x) + std::abs(p.y) + std::abs(p.z));
    const double a = scale * std::abs(p.x);
    const double b = scale * std::abs(p.y);
    // A point that is not finite lands in some cell too.
    const Index i = a < size ? static_cast<Index>(a) : size - 1;
    const Index j = b < size - i ? static_cast<Index>(b) : size - 1 - i;
    const auto u = static_cast<float>(a - i);
    const auto v = static_cast<float>(b - j);
    const bool is_inverted = u + v > 1 && i + j < size - 1;
    return {{{{p.x < 0 ? -1 : 1, p.y < 0 ? -1 : 1, p.z < 0 ? -1 : 1}}, i, j, is_inverted},
            is_inverted ? 1 - u : u,
            is_inverted ? 1 - v : v};
  }

  [[nodiscard]] FLO_HD Place place(Vec3 p) const {
    const Spot at = spot(p);
    return {corners(at.cell), {{1 - at.u - at.v, at.u, at.v}}};
  }

  /// The gradient at p of a function that rises by these amounts for each unit of the spot's u and v.
  [[nodiscard]] FLO_HD Vec3 gradient(Vec3 p, const Cell& cell, double by_u, double by_v) const {
    const double inverse = 1 / (std::abs(p.x) + std::abs(p.y) + std::abs(p.z));
    const double radial = inverse * (by_u * std::abs(p.x) + by_v * std::abs(p.y));
    return ((cell.is_inverted ? -size : size) * inverse) *
           Vec3{cell.signs[0] * (by_u - radial), cell.signs[1] * (by_v - radial), -cell.signs[2] * radial};
  }

 private:
  [[nodiscard]] FLO_HD Index northern_count() const { return first_of(size + 1); }
  [[nodiscard]] FLO_HD static Index first_of(Index ring) { return 2 * ring * (ring - 1) + 1; }
};

}  // namespace flo::detail::maps
