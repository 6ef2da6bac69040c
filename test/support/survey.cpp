#include "survey.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

#include "isosurface.hpp"

namespace flo::test {
namespace {

using detail::pi;

/// Moves each vertex by up to this share of the first edge's length along each axis.
Shape jittered(const Shape& shape, double share, unsigned seed) {
  std::mt19937 random(seed);
  Builder builder = builder_of(shape);
  const double edge = norm(builder.points[builder.faces[0][0]] - builder.points[builder.faces[0][1]]);
  for (Vec3& point : builder.points) point += share * edge * random_point(random);
  return finished(builder);
}

/// Removes the faces whose first corner is where the field is negative.
Shape without(const Shape& shape, const Field& field) {
  Builder builder = builder_of(shape);
  const auto is_cut = [&](const Face& face) { return field(builder.points[face[0]]) < 0; };
  builder.faces.erase(std::remove_if(builder.faces.begin(), builder.faces.end(), is_cut),
                      builder.faces.end());
  return finished(builder);
}

/// A grid over the unit square, whose rows close up, and its columns if asked.
Shape surface_over_grid(int rows, int columns, bool joins_columns,
                        const std::function<Vec3(double, double)>& at) {
  Builder builder;
  const auto id = [&](int i, int j) { return i % rows * columns + j % columns; };
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) {
      add_point(builder, at(static_cast<double>(i) / rows, static_cast<double>(j) / columns));
      if (joins_columns || j + 1 < columns)
        add_quad(builder, id(i, j), id(i, j + 1), id(i + 1, j + 1), id(i + 1, j));
    }
  }
  return finished(builder);
}

/// Sticks between random points, melted together. Where they cross they make handles.
Shape creature(unsigned seed, int sticks) {
  std::mt19937 random(seed);
  std::vector<Vec3> joints;
  for (int k = 0; k <= sticks; ++k) joints.push_back(0.62 * random_point(random));
  const Field field = [&](Vec3 p) {
    double density = 0;
    for (int k = 1; k <= sticks; ++k) {
      const Vec3 from = joints[seed % 2 == 0 ? k - 1 : k / 3];
      const Vec3 stick = joints[k] - from;
      const Vec3 ray = p - from - std::clamp(dot(p - from, stick) / dot(stick, stick), 0.0, 1.0) * stick;
      density += std::exp(-dot(ray, ray) / (0.012 + 0.01 * (k % 3)));
    }
    return 0.4 - density;
  };
  return Isosurface(field, 22).shape();
}

/// A block with sharp edges, a step, and holes drilled through it.
Shape machined(int holes, int cells) {
  const Field field = [&](Vec3 p) {
    double outside =
        std::max({std::abs(p.x) - 0.88, std::abs(p.y) - 0.71, std::abs(p.z) - (p.x > 0.23 ? 0.42 : 0.21)});
    for (int k = 0; k < holes; ++k) {
      const double angle = 2 * pi * k / holes;
      outside =
          std::max(outside, 0.16 - std::hypot(p.x - 0.55 * std::cos(angle), p.y - 0.42 * std::sin(angle)));
    }
    return outside;
  };
  return Isosurface(field, cells).shape();
}

Shape vase(double waves) {
  return surface_over_grid(40, 40, false, [&](double u, double v) {
    const double radius = 0.5 + 0.2 * std::sin(2 * pi * waves * v);
    return Vec3{radius * std::cos(2 * pi * u), radius * std::sin(2 * pi * u), 3 * v};
  });
}

Shape with_holes(const Shape& shape, int count, unsigned seed) {
  std::mt19937 random(seed);
  const Builder builder = builder_of(shape);
  Shape result = shape;
  for (int k = 0; k < count; ++k) {
    const Vec3 centre = builder.points[random() % builder.points.size()];
    result = without(result, [&](Vec3 p) { return norm(p - centre) - 0.09; });
  }
  return result;
}

Shape beside(const Shape& first, Shape second, double scale) {
  second.V = (scale * second.V).array() + 4;
  return joined(first, second);
}

/// Adds `count` specimens, which make(k) makes.
void add_series(std::vector<Specimen>& all, const std::string& family, const std::string& name, int count,
                const std::function<Shape(int)>& make) {
  for (int k = 1; k <= count; ++k)
    all.push_back({family, name + '_' + std::to_string(k), [=] { return make(k); }});
}

}  // namespace

Shape gear(int teeth, double height) {
  const int around = 4 * teeth;
  return surface_over_grid(around, 4, true, [&](double u, double v) {
    const auto corner = std::lround(4 * v);
    const double radius = corner >= 2 ? 0.4 : std::lround(around * u) % 4 < 2 ? 1.15 : 1;
    return Vec3{radius * std::cos(2 * pi * u), -radius * std::sin(2 * pi * u),
                corner == 1 || corner == 2 ? height : 0};
  });
}

Shape knot(int p, int q, double radius, int along, int around) {
  const auto curve = [&](double u) {
    const double reach = 2 + std::cos(2 * pi * q * u);
    return Vec3{reach * std::cos(2 * pi * p * u), reach * std::sin(2 * pi * p * u), std::sin(2 * pi * q * u)};
  };
  return surface_over_grid(along, around, true, [&](double u, double v) {
    const Vec3 tangent = normalized(curve(u + 1e-5) - curve(u - 1e-5));
    const Vec3 side = normalized(cross(tangent, {0, 0, 1}));
    return curve(u) + radius * (std::cos(2 * pi * v) * side + std::sin(2 * pi * v) * cross(tangent, side));
  });
}

std::vector<Specimen> survey() {
  std::vector<Specimen> all;
  add_series(all, "Scans", "creature", 12, [](int k) { return creature(k, 3 + k); });
  add_series(all, "Scans", "noisy_ball", 3,
             [](int k) { return jittered(bumpy_sphere(4, k, 0.4), 0.1 * k, k); });
  add_series(all, "Scans", "noisy_pretzel", 3,
             [](int k) { return jittered(surface_of_genus(k, 3), 0.1 * k, k); });
  add_series(all, "Limbs", "star", 3, [](int k) { return star(3 * k, k); });
  add_series(all, "Limbs", "tube", 2, [](int k) { return tube(15 * k); });
  add_series(all, "Limbs", "dumbbell", 2, [](int k) { return dumbbell(0.2 / (k * k)); });
  add_series(all, "CAD", "block", 6, [](int k) { return machined(k - 1, 15 + 2 * k); });
  add_series(all, "CAD", "gear", 4, [](int k) { return gear(5 * k, 0.2 * k); });
  add_series(all, "CAD", "grating", 4, [](int k) { return surface_of_genus(3 * k * k, k % 2 + 1); });
  add_series(all, "Knots", "knot_2", 3, [](int k) { return knot(2, 2 * k + 1, 0.4, 120 + 80 * k); });
  add_series(all, "Knots", "knot_3", 2, [](int k) { return knot(3, 2 * k, 0.3, 300, 12); });
  add_series(all, "Knots", "ring", 3, [](int k) { return torus(40 * k, 24, 1 + k * k, 1); });
  add_series(all, "Open", "patch", 3, [](int k) { return jittered(bumpy_disk(10 * k, 0.15 * k), 0.1, k); });
  add_series(all, "Open", "vase", 3, [](int k) { return vase(k); });
  add_series(all, "Open", "holed_spot", 3, [](int k) { return with_holes(spot(), k * k * k, k); });
  add_series(all, "Open", "cut_creature", 4,
             [](int k) { return without(creature(20 + k, 8), [](Vec3 p) { return p.z + 0.15; }); });
  add_series(all, "Components", "pair", 3,
             [](int k) { return beside(bumpy_sphere(3, k, 0.3), surface_of_genus(k, 2), std::pow(0.1, k)); });
  add_series(all, "Components", "mixture", 3,
             [](int k) { return beside(beside(creature(30 + k, 5), vase(k), 1), gear(4 + k, 0.3), 0.1); });
  return all;
}

}  // namespace flo::test
