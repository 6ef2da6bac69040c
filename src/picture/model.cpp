#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "flo/picture.hpp"
#include "intersections.hpp"
#include "materials.hpp"
#include "skin.hpp"
#include "values.hpp"

namespace flo::picture {

namespace drawing = detail::drawing;

const char* name_of(Coloring coloring) {
  constexpr std::array names{"shaded",  "distortion",    "curvature", "checker",
                             "texture", "intersections", "values",    "labels"};
  return names.at(static_cast<std::size_t>(coloring));
}

Triple Skin::color_at(double share) const { return drawing::to_triple(drawing::color_at(*this, share)); }

std::array<Triple, 3> Camera::axes() const {
  const auto [right, up, back] = drawing::axes_of(*this);
  return {drawing::to_triple(right), drawing::to_triple(up), drawing::to_triple(back)};
}

Light light_at(const Triple& normal) { return drawing::light_on(drawing::to_vector(normal)); }

struct Model::State {
  explicit State(drawing::Sitter given)
      : sitter(std::move(given)),
        stars(sitter.triangles, sitter.positions.rows()),
        placement(drawing::placement_of(sitter.positions, sitter.triangles)),
        points(placed(sitter.positions, placement)) {}

  [[nodiscard]] detail::Coordinates copy_of(const View<const double>& shape) const {
    if (shape.rows != sitter.positions.rows())
      throw InputError("the shape has another number of vertices than its model");
    const MeshView mesh{shape, detail::view_of(sitter.triangles)};
    detail::check_on_host(mesh);
    detail::check_positions(shape);
    detail::Coordinates positions(shape.rows, 3);
    for (Index i = 0; i < positions.size(); ++i) positions(i / 3, i % 3) = detail::at(shape, i / 3, i % 3);
    return positions;
  }

  [[nodiscard]] drawing::Placement placement_for(const detail::Coordinates& shape) const {
    return placement_beside(placement, drawing::placement_of(shape, sitter.triangles));
  }

  drawing::Sitter sitter;
  drawing::Stars stars;
  drawing::Placement placement;
  drawing::Points points;
};

Model::Model(drawing::Sitter sitter) {
  drawing::check_sitter(sitter);
  state_ = std::make_shared<const State>(std::move(sitter));
}

bool Model::has_texture_coordinates() const { return !state_->sitter.uvs.empty(); }

Materials Model::materials(std::vector<std::string>& warnings) const {
  return drawing::materials_of(state_->sitter.origin.get(), warnings);
}

double Model::sphere_radius() const { return state_->placement.size / state_->placement.radius; }

std::vector<Index> Model::neighbours(Index vertex) const {
  std::vector<Index> found;
  for (const Index corner : state_->stars.at(vertex)) {
    for (const Index other : drawing::face_at(state_->sitter.triangles, corner / 3).item)
      found.push_back(other);
  }
  return found;
}

Pose Model::pose(const View<const double>& shape) const {
  const detail::Coordinates positions = state_->copy_of(shape);
  const drawing::Points points = placed(positions, state_->placement_for(positions));
  Pose pose{std::vector<Triple>(points.size()),
            corner_normals(points, state_->sitter.triangles, state_->stars)};
  std::transform(points.begin(), points.end(), pose.points.begin(), drawing::to_triple);
  return pose;
}

Skin Model::skin(const VertexData& data, std::optional<double> limit) const {
  drawing::check_data(data, state_->sitter.positions.rows());
  return drawing::data_skin(data, state_->sitter.triangles, limit);
}

Skin Model::skin(Coloring coloring, const View<const double>& shape, std::optional<double> limit) const {
  const drawing::Sitter& sitter = state_->sitter;
  if (coloring == Coloring::shaded || coloring == Coloring::values || coloring == Coloring::labels) return {};
  if (coloring == Coloring::texture) return drawing::texture_skin(sitter.uvs);
  if (coloring == Coloring::checker)
    return checker_skin(state_->points, sitter.triangles, state_->stars, sitter.uvs);
  const detail::Coordinates positions = state_->copy_of(shape);
  if (coloring == Coloring::intersections) return drawing::intersection_skin(positions, sitter.triangles);
  const drawing::Placement placement = state_->placement_for(positions);
  if (coloring == Coloring::distortion)
    return drawing::distortion_skin(state_->points, placed(positions, placement), sitter.triangles, limit);
  const std::vector<double> values = curvatures(positions, sitter.triangles, placement);
  return drawing::curvature_skin(values, sitter.triangles, limit ? *limit : drawing::curvature_limit(values));
}

}  // namespace flo::picture
