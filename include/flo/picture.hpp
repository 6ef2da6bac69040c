#pragma once

// What `render` draws, for programs that draw it themselves, as the viewer does. Needs the compiled library.

#include <array>
#include <cstddef>
#include <filesystem>
#include <iterator>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "flo/detail/picture/sitter.hpp"
#include "flo/types/vertex_data.hpp"

namespace flo::picture {

/// A point, a direction, or an sRGB colour from 0 to 1.
using Triple = std::array<double, 3>;
/// Entry 3t + k belongs to corner k of triangle t.
using CornerValues = std::vector<std::array<float, 3>>;

enum class Coloring { shaded, distortion, curvature, checker, texture, intersections, values, labels };

/// The enumerator's name.
const char* name_of(Coloring coloring);

struct Legend {
  std::string title;
  double low = 0;
  double high = 1;
  /// For evenly spaced ticks.
  std::vector<std::string> labels;
};

struct Skin {
  Coloring coloring = Coloring::shaded;
  /// With a legend, the first value is a share of it. A checker has u and v, in squares, and a share for its
  /// dark squares. A texture has u and v. Intersections have 1 where they are, and otherwise 0. Labels have
  /// their colour.
  CornerValues corners = {};
  std::optional<Legend> legend = {};

  /// The colour of a share from 0 to 1.
  [[nodiscard]] Triple color_at(double share) const;
};

/// Of the checker.
inline constexpr Triple light_square{0xf4 / 255.0, 0xf1 / 255.0, 0xea / 255.0};

/// A parallel projection. Angles are in degrees; at 0, 0 it looks at the side that faces +z, or -y if z is
/// up.
struct Camera {
  double azimuth = 35;
  double elevation = 15;
  bool z_is_up = false;

  /// The mesh's directions that point right, up and at the viewer.
  [[nodiscard]] std::array<Triple, 3> axes() const;
};

/// A surface of colour c looks like diffuse * c + gloss.
struct Light {
  double diffuse;
  double gloss;
};

/// Studio lights that move with the camera. The unit normal is in its axes.
Light light_at(const Triple& normal);

struct Material {
  /// Used where there is no image. By default that of clay.
  Triple color{0xd9 / 255.0, 0xc3 / 255.0, 0xa5 / 255.0};
  std::filesystem::path image = {};
  /// Those of an image within the mesh's file. `image` is then only a name for it.
  std::shared_ptr<const std::string> image_bytes = {};
};

struct Materials {
  std::vector<Material> list{Material{}};
  /// The triangles at which the material changes, and its place in the list from there on.
  std::map<Index, std::size_t> changes{{0, 0}};
};

/// A shape, moved and scaled so that the original fills the unit ball.
struct Pose {
  std::vector<Triple> points;
  /// Smooth, except across creases.
  CornerValues normals;
};

/// An original mesh. A `shape` is other positions for its vertices, in the host's memory.
class Model {
 public:
  /// Throws InputError.
  explicit Model(const io::Mesh& mesh) : Model(detail::drawing::sitter_of(mesh)) {}

  [[nodiscard]] bool has_texture_coordinates() const;
  /// From a glTF's materials, an OBJ's material files, or a PLY's TextureFile.
  [[nodiscard]] Materials materials(std::vector<std::string>& warnings) const;
  /// The radius of a sphere of the mesh's area, in a pose's units.
  [[nodiscard]] double sphere_radius() const;
  /// The vertices of the triangles around a vertex, some of them twice.
  [[nodiscard]] std::vector<Index> neighbours(Index vertex) const;

  [[nodiscard]] Pose pose(const View<const double>& shape) const;
  /// `limit` is the top of the legend; by default it suits the shape.
  [[nodiscard]] Skin skin(Coloring coloring, const View<const double>& shape,
                          std::optional<double> limit = {}) const;
  /// The first column of the data. Throws InputError if they are for another number of vertices.
  [[nodiscard]] Skin skin(const VertexData& data, std::optional<double> limit = {}) const;

 private:
  explicit Model(detail::drawing::Sitter sitter);

  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace flo::picture
