#include "shapes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

#include "builder.hpp"
#include "flo/io/mesh_file.hpp"

namespace flo::test {
namespace {

using detail::pi;

Builder icosahedron() {
  Builder builder{{{0, 0, 1}, {0, 0, -1}}, {}};
  const auto zigzag = [](int k) { return 2 + k % 10; };
  for (int k = 0; k < 10; ++k) {
    const bool upper = k % 2 == 0;
    add_point(builder, normalized(Vec3{std::cos(k * pi / 5), std::sin(k * pi / 5), upper ? 0.5 : -0.5}));
    const Index from = zigzag(upper ? k : k + 2);
    const Index to = zigzag(upper ? k + 2 : k);
    builder.faces.push_back({{upper ? 0 : 1, from, to}});
    builder.faces.push_back({{zigzag(k + 1), to, from}});
  }
  return builder;
}

Builder unit_sphere(int level) {
  Builder builder = icosahedron();
  for (int i = 0; i < level; ++i) {
    builder = subdivided(builder);
    for (Vec3& point : builder.points) point = normalized(point);
  }
  return builder;
}

Shape rippled_torus(int around, int across, double major, double minor, double ripple) {
  Builder builder;
  const auto id = [&](int i, int j) { return i % around * across + j % across; };
  for (int i = 0; i < around; ++i) {
    for (int j = 0; j < across; ++j) {
      const double u = 2 * pi * i / around;
      const double v = 2 * pi * j / across;
      const double r = minor + ripple * std::sin(6 * u) * std::cos(4 * v);
      const double reach = major + r * std::cos(v);
      add_point(builder, {reach * std::cos(u), reach * std::sin(u), r * std::sin(v)});
      add_quad(builder, id(i, j), id(i + 1, j), id(i + 1, j + 1), id(i, j + 1));
    }
  }
  return finished(builder);
}

/// Revolves radius(z), which must vanish at z = +-half_length, with rings spaced to keep triangles round.
template <class Radius>
Shape revolved(double half_length, int around, Radius radius) {
  Builder builder{{{0, 0, -half_length}, {0, 0, half_length}}, {}};
  const double angle = 2 * pi / around;
  Vec3 last = builder.points[0];
  int rings = 0;
  constexpr double dz = 1e-4;
  for (int sample = 1; sample * dz < 2 * half_length - 0.02; ++sample) {
    const double z = sample * dz - half_length;
    const Vec3 here{radius(z), 0, z};
    if (norm(here - last) < (rings == 0 ? 0.2 : 0.87 * angle * here.x)) continue;
    for (int k = 0; k < around; ++k) {
      const double turn = angle * (k + 0.5 * rings);
      add_point(builder, {here.x * std::cos(turn), here.x * std::sin(turn), z});
    }
    last = here;
    ++rings;
  }
  const auto id = [&](int ring, int k) { return 2 + ring * around + k % around; };
  for (int k = 0; k < around; ++k) {
    builder.faces.push_back({{0, id(0, k + 1), id(0, k)}});
    builder.faces.push_back({{1, id(rings - 1, k), id(rings - 1, k + 1)}});
    for (int r = 0; r + 1 < rings; ++r)
      add_quad(builder, id(r, k + 1), id(r + 1, k + 1), id(r + 1, k), id(r, k));
  }
  return finished(builder);
}

double ball_radius(double from_centre) { return std::sqrt(std::max(0.0, 1 - from_centre * from_centre)); }

/// Moves a face by `step`, and joins it to where it was with three quads.
void extrude(Builder& builder, std::size_t face, Vec3 step) {
  const Face foot = builder.faces[face];
  Face top{};
  for (int j = 0; j < 3; ++j) top[j] = add_point(builder, builder.points[foot[j]] + step);
  for (int j = 0; j < 3; ++j) add_quad(builder, foot[j], foot[detail::next(j)], top[detail::next(j)], top[j]);
  builder.faces[face] = top;
}

Vec3 face_direction(const Builder& builder, std::size_t f) {
  const Face face = builder.faces[f];
  return normalized(builder.points[face[0]] + builder.points[face[1]] + builder.points[face[2]]);
}

// std::shuffle differs between libraries.
std::vector<Index> permutation(Eigen::Index count, std::mt19937& random) {
  std::vector<Index> order(count);
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t i = order.size(); i > 1; --i) std::swap(order[i - 1], order[random() % i]);
  return order;
}

}  // namespace

Shape icosphere(int level) { return finished(unit_sphere(level)); }

Shape ellipsoid(int level, double a, double b, double c) {
  Builder builder = unit_sphere(level);
  for (Vec3& point : builder.points) point = {a * point.x, b * point.y, c * point.z};
  return finished(builder);
}

Shape bumpy_sphere(int level, unsigned seed, double height) {
  std::mt19937 random(seed);
  std::array<std::pair<Vec3, double>, 4> waves{};
  for (auto& [vector, phase] : waves) {
    vector = 5 * normalized(random_point(random));
    phase = pi * uniform(random);
  }
  Builder builder = unit_sphere(level);
  for (Vec3& point : builder.points) {
    double sum = 0;
    for (const auto& [vector, phase] : waves) sum += std::sin(dot(vector, point) + phase);
    point = (1 + height * sum / waves.size()) * point;
  }
  return finished(builder);
}

Shape torus(int around, int across, double major, double minor) {
  return rippled_torus(around, across, major, minor, 0);
}

Shape bumpy_torus(int around, int across) { return rippled_torus(around, across, std::sqrt(2.0), 1, 0.08); }

Shape surface_of_genus(int genus, int level) {
  const int per_row = std::max(1, static_cast<int>(std::ceil(std::sqrt(genus))));
  const int width = 2 * per_row + 1;
  const int height = 2 * ((genus + per_row - 1) / per_row) + 1;
  const auto is_solid = [&](int x, int y) {
    const bool is_hole = x % 2 == 1 && y % 2 == 1 && y / 2 * per_row + x / 2 < genus;
    return x >= 0 && x < width && y >= 0 && y < height && !is_hole;
  };
  Builder builder;
  const auto id = [&](int x, int y, int z) { return 2 * (y * (width + 1) + x) + z; };
  for (int y = 0; y <= height; ++y) {
    for (int x = 0; x <= width; ++x) {
      for (const double z : {0, 1}) add_point(builder, {1.0 * x, 1.0 * y, z});
    }
  }
  const auto add_wall = [&](int x0, int y0, int x1, int y1) {
    add_quad(builder, id(x0, y0, 0), id(x1, y1, 0), id(x1, y1, 1), id(x0, y0, 1));
  };
  for (int cell = 0; cell < width * height; ++cell) {
    const int x = cell % width;
    const int y = cell / width;
    if (!is_solid(x, y)) continue;
    add_quad(builder, id(x, y, 1), id(x + 1, y, 1), id(x + 1, y + 1, 1), id(x, y + 1, 1));
    add_quad(builder, id(x, y, 0), id(x, y + 1, 0), id(x + 1, y + 1, 0), id(x + 1, y, 0));
    if (!is_solid(x, y - 1)) add_wall(x, y, x + 1, y);
    if (!is_solid(x + 1, y)) add_wall(x + 1, y, x + 1, y + 1);
    if (!is_solid(x, y + 1)) add_wall(x + 1, y + 1, x, y + 1);
    if (!is_solid(x - 1, y)) add_wall(x, y + 1, x, y);
  }
  return loop_subdivide(finished(builder), level);
}

Shape bumpy_disk(int rings, double height) {
  Builder builder;
  const auto add_at = [&](double radius, double angle) {
    const double x = radius * std::cos(angle);
    const double y = radius * std::sin(angle);
    add_point(builder, {x, y, height * std::sin(5 * x + 1) * std::cos(4 * y)});
  };
  const auto id = [](int ring, int k) { return ring == 0 ? 0 : 1 + 3 * ring * (ring - 1) + k % (6 * ring); };
  add_at(0, 0);
  for (int ring = 1; ring <= rings; ++ring) {
    for (int k = 0; k < 6 * ring; ++k) {
      add_at(static_cast<double>(ring) / rings, pi * k / (3 * ring));
      const int inner = k - k / ring;
      builder.faces.push_back({{id(ring, k), id(ring, k + 1), id(ring - 1, inner)}});
      if ((k + 1) % ring == 0) continue;
      builder.faces.push_back({{id(ring, k + 1), id(ring - 1, inner + 1), id(ring - 1, inner)}});
    }
  }
  return finished(builder);
}

Shape tube(double length, int around) {
  return revolved(length / 2 + 1, around,
                  [&](double z) { return ball_radius(std::max(0.0, std::abs(z) - length / 2)); });
}

Shape dumbbell(double neck_radius, int around) {
  return revolved(2.5, around, [&](double z) {
    return std::max(ball_radius(std::abs(z) - 1.5), std::abs(z) < 1.5 ? neck_radius : 0);
  });
}

Shape star(int arms, double arm_length) {
  Builder builder = unit_sphere(arms <= 12 ? 1 : arms <= 48 ? 2 : 3);
  const double edge = norm(builder.points[builder.faces[0][0]] - builder.points[builder.faces[0][1]]);
  const int segments = static_cast<int>(std::ceil(arm_length / edge));
  std::vector<double> nearness(builder.faces.size(), -1);
  for (int arm = 0; arm < arms; ++arm) {
    const std::size_t farthest = std::min_element(nearness.begin(), nearness.end()) - nearness.begin();
    const Vec3 direction = face_direction(builder, farthest);
    for (std::size_t f = 0; f < nearness.size(); ++f) {
      nearness[f] = std::max(nearness[f], dot(direction, face_direction(builder, f)));
    }
    for (int i = 0; i < segments; ++i) extrude(builder, farthest, arm_length / segments * direction);
  }
  return finished(subdivided(subdivided(builder)));
}

Shape read_shape(const std::filesystem::path& path) {
  io::Mesh mesh = io::read(path);
  return {std::move(mesh.positions), std::move(mesh.triangles)};
}

Shape spot() { return read_shape(FLO_SOURCE_DIR "/demo/data/spot.obj"); }

Shape loop_subdivide(const Shape& shape, int levels) {
  Builder builder = builder_of(shape);
  for (int level = 0; level < levels; ++level) builder = subdivided(builder);
  return finished(builder);
}

Shape shuffled(const Shape& shape, unsigned seed) {
  std::mt19937 random(seed);
  const std::vector<Index> new_vertex = permutation(shape.V.rows(), random);
  const std::vector<Index> new_face = permutation(shape.F.rows(), random);
  Shape result = shape;
  for (Index v = 0; v < shape.V.rows(); ++v) result.V.row(new_vertex[v]) = shape.V.row(v);
  for (Index f = 0; f < shape.F.rows(); ++f) {
    const auto first = static_cast<int>(random() % 3);
    for (int j = 0; j < 3; ++j) result.F(new_face[f], j) = new_vertex[shape.F(f, (first + j) % 3)];
  }
  return result;
}

Shape joined(const Shape& a, const Shape& b) {
  Shape result{Positions(a.V.rows() + b.V.rows(), 3), Triangles(a.F.rows() + b.F.rows(), 3)};
  result.V << a.V, b.V;
  result.F << a.F, b.F.array() + static_cast<Index>(a.V.rows());
  return result;
}

Shape crowded_fan(Index count) {
  Shape fan{Positions::Random(count + 2, 3), Triangles(count, 3)};
  for (Index i = 0; i < count; ++i) fan.F.row(i) << 0, 1 + i, 1 + (i + 1) % count;
  return fan;
}

Shape crowded_book(Index count) {
  Shape book{Positions::Random(count + 2, 3), Triangles(count, 3)};
  for (Index i = 0; i < count; ++i) book.F.row(i) << 0, 1, 2 + i / 2;
  return book;
}

}  // namespace flo::test
