#pragma once

// Turns the document into arrays that OpenGL can draw. This is slow on large meshes, so it has its own
// thread.

#include <QImage>
#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "document.hpp"

namespace flo::viewer {

using picture::Coloring;
using picture::CornerValues;

struct Textures {
  picture::Materials materials;
  /// For each material, bottom row first; one pixel where it is a plain colour.
  std::vector<QImage> images;

  [[nodiscard]] bool has_image() const {
    return std::any_of(materials.list.begin(), materials.list.end(),
                       [](const auto& one) { return !one.image.empty(); });
  }
};

struct Subject {
  Shared<Model> model;
  Shared<Positions> positions;
  Shared<Marks> marks;
  Coloring coloring = Coloring::shaded;
  Shared<VertexData> values = {};

  bool operator==(const Subject& other) const {
    return model == other.model && positions == other.positions && marks == other.marks &&
           coloring == other.coloring && values == other.values;
  }
};

/// An array that has not changed keeps its address, and is not uploaded again.
struct Scene {
  Subject subject;
  Shared<std::vector<picture::Triple>> points;
  Shared<CornerValues> corners;
  Shared<CornerValues> normals;
  Shared<picture::Skin> skin;
  /// Curvature from -1 to 1, 1 at a pin, and 1 outside a region. Empty if nothing is painted.
  Shared<CornerValues> marks;
};

class SceneBuilder {
 public:
  Scene build(const Subject& subject) {
    const Subject& old = scene_.subject;
    const bool is_new = subject.model != old.model;
    const bool has_moved = subject.positions != old.positions;
    const bool follows_shape =
        subject.coloring == Coloring::distortion || subject.coloring == Coloring::curvature;
    Scene scene = scene_;
    scene.subject = subject;
    if (is_new) curvature_limit_.reset();
    if (has_moved) shape(scene);
    if (is_new || subject.coloring != old.coloring || subject.values != old.values ||
        (has_moved && follows_shape))
      scene.skin = share(skin_of(scene));
    if (subject.marks != old.marks) scene.marks = share(marks_of(subject));
    return scene_ = scene;
  }

 private:
  static void shape(Scene& scene) {
    const Model& model = *scene.subject.model;
    const Triangles& F = model.mesh.triangles;
    picture::Pose pose = model.look.pose(view_of(*scene.subject.positions));
    CornerValues corners(F.size());
    for (Index corner = 0; corner < F.size(); ++corner) {
      Eigen::Vector3f::Map(corners[corner].data()) =
          to_vector(pose.points[F(corner / 3, corner % 3)]).cast<float>();
    }
    scene.points = share(std::move(pose.points));
    scene.normals = share(std::move(pose.normals));
    scene.corners = share(std::move(corners));
  }

  /// Scales stay the same from frame to frame, so that colours can be compared.
  picture::Skin skin_of(const Scene& scene) {
    const Model& model = *scene.subject.model;
    const Coloring coloring = scene.subject.coloring;
    if (coloring == Coloring::values && scene.subject.values) return model.look.skin(*scene.subject.values);
    if (coloring == Coloring::curvature && !curvature_limit_)
      curvature_limit_ = model.look.skin(coloring, view_of(model.mesh.positions)).legend->high;
    return model.look.skin(coloring, view_of(*scene.subject.positions),
                           coloring == Coloring::curvature ? curvature_limit_ : 1.6);
  }

  static CornerValues marks_of(const Subject& subject) {
    const Marks& marks = *subject.marks;
    if (std::all_of(marks.begin(), marks.end(), [](const Mark& mark) { return mark.is_blank(); })) return {};
    const bool has_region =
        std::any_of(marks.begin(), marks.end(), [](const Mark& mark) { return mark.is_in_region; });
    const Triangles& F = subject.model->mesh.triangles;
    CornerValues corners(F.size());
    for (Index corner = 0; corner < F.size(); ++corner) {
      const Mark& mark = marks[F(corner / 3, corner % 3)];
      corners[corner] = {mark.rho / (std::abs(mark.rho) + 2), mark.is_pin ? 1.0F : 0,
                         has_region && !mark.is_in_region ? 1.0F : 0};
    }
    return corners;
  }

  Scene scene_;
  std::optional<double> curvature_limit_;
};

}  // namespace flo::viewer
