#pragma once

#include <optional>
#include <unordered_set>

#include "document.hpp"

namespace flo::viewer {

enum class Tool { orbit, bulge, dent, pins, region };

struct Brush {
  Tool tool = Tool::orbit;
  /// As a share of the mesh's radius.
  double radius = 0.15;
  /// About the slope that a bulge reaches, whatever its radius.
  double strength = 0.5;
  bool erases = false;

  [[nodiscard]] bool paints_curvature() const { return tool == Tool::bulge || tool == Tool::dent; }
};

struct Touch {
  Vector point;
  /// The corner of the touched triangle that is nearest the point.
  Index vertex;
};

using Points = std::vector<picture::Triple>;

/// The nearest point of the mesh at (x, y) along the camera's axes.
inline std::optional<Touch> touch_at(const Points& points, const Triangles& F,
                                     const std::array<picture::Triple, 3>& axes, double x, double y) {
  const auto along = [&](int axis, const Vector& point) { return to_vector(axes[axis]).dot(point); };
  std::vector<std::array<double, 2>> seen;
  seen.reserve(points.size());
  for (const picture::Triple& point : points)
    seen.push_back({along(0, to_vector(point)) - x, along(1, to_vector(point)) - y});
  const auto area = [&](Index a, Index b) { return seen[a][0] * seen[b][1] - seen[a][1] * seen[b][0]; };
  std::optional<Touch> touch;
  double nearest = -HUGE_VAL;
  for (const auto face : F.rowwise()) {
    const std::array areas{area(face[1], face[2]), area(face[2], face[0]), area(face[0], face[1])};
    const double total = areas[0] + areas[1] + areas[2];
    if (total == 0 || areas[0] * total < 0 || areas[1] * total < 0 || areas[2] * total < 0) continue;
    Vector point = Vector::Zero();
    int closest = 0;
    for (int k = 0; k < 3; ++k) {
      point += areas[k] / total * to_vector(points[face[k]]);
      if (areas[k] / total > areas[closest] / total) closest = k;
    }
    if (along(2, point) <= nearest) continue;
    nearest = along(2, point);
    touch = {point, face[closest]};
  }
  return touch;
}

/// One drag of the brush. Passing over a place twice paints it no more than once.
class Stroke {
 public:
  Stroke(Shared<Model> model, const Marks& marks, const Brush& brush)
      : model_(std::move(model)), brush_(brush), marks_(marks), cover_(marks.size()) {}

  [[nodiscard]] const Brush& brush() const { return brush_; }
  [[nodiscard]] const Marks& marks() const { return marks_; }

  /// Spreads along edges, so that it does not jump a gap to another limb or sheet.
  void dab(const Points& points, const Touch& touch) {
    const auto distance = [&](Index vertex) {
      return (to_vector(points[vertex]) - touch.point).norm() / brush_.radius;
    };
    std::vector<Index> reached{touch.vertex};
    std::unordered_set<Index> seen{touch.vertex};
    for (std::size_t i = 0; i < reached.size(); ++i) {
      for (const Index other : model_->look.neighbours(reached[i])) {
        if (distance(other) < 1 && seen.insert(other).second) reached.push_back(other);
      }
    }
    // A brush finer than the mesh still marks a vertex.
    for (const Index vertex : reached)
      mark(vertex, reached.size() > 1 ? std::min(distance(vertex), 1.0) : 0.5);
  }

 private:
  void mark(Index vertex, double distance) {
    Mark& mark = marks_[vertex];
    if (brush_.tool == Tool::pins) mark.is_pin = !brush_.erases;
    if (brush_.tool == Tool::region) mark.is_in_region = !brush_.erases;
    if (!brush_.paints_curvature()) return;
    const double falloff = (1 - distance * distance) * (1 - distance * distance);
    const double added = std::max(falloff - cover_[vertex], 0.0);
    cover_[vertex] += added;
    const double radius = brush_.radius / model_->look.sphere_radius();
    const double peak = (brush_.tool == Tool::bulge ? 2 : -2) * brush_.strength / radius;
    mark.rho = brush_.erases ? 0 : static_cast<float>(mark.rho + added * peak);
  }

  Shared<Model> model_;
  Brush brush_;
  Marks marks_;
  std::vector<double> cover_;
};

}  // namespace flo::viewer
