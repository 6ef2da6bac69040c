#pragma once

#include <QLineF>
#include <QMouseEvent>
#include <QOpenGLWidget>

#include "brush.hpp"
#include "editor.hpp"
#include "renderer.hpp"

namespace flo::viewer {

/// Shows the mesh, and turns the mouse into moves of the camera or strokes of the brush.
class Canvas : public QOpenGLWidget {
 public:
  std::function<Brush()> brush;
  std::function<void(const Brush&)> stroke_began;
  std::function<void(const Points&, const std::vector<Touch>&)> stroke_moved;
  std::function<void()> stroke_ended;

  explicit Canvas(Tell tell) : tell_(std::move(tell)) {
    QSurfaceFormat surface;
    surface.setDepthBufferSize(24);
    surface.setSamples(4);
    setFormat(surface);
    setObjectName("canvas");
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setMinimumSize(320, 240);
  }
  Canvas(const Canvas&) = delete;
  Canvas& operator=(const Canvas&) = delete;
  ~Canvas() override {
    makeCurrent();
    renderer_.reset();
  }

  void show_scene(Scene scene) {
    if (scene.subject.model != scene_.subject.model) reset_view();
    scene_ = std::move(scene);
    update();
  }

  void show_textures(Shared<Textures> textures) {
    textures_ = std::move(textures);
    update();
  }

  [[nodiscard]] const Subject& subject() const { return scene_.subject; }

  void reset_view() { set_z_up(view_.camera.z_is_up); }

  void set_z_up(bool z_is_up) {
    view_ = {};
    view_.camera.z_is_up = z_is_up;
    update();
  }

 protected:
  void initializeGL() override {
    try {
      renderer_ = std::make_unique<Renderer>();
    } catch (const std::exception&) {
      tell_(Severity::error, failure_text());
    }
  }

  void paintGL() override {
    if (!renderer_) return;
    renderer_->clear();
    if (!scene_.points) return;
    const bool has_ring =
        brush().tool != Tool::orbit && underMouse() && drag_ != Drag::orbit && drag_ != Drag::pan;
    try {
      renderer_->draw(
          scene_, textures_, view_, size(),
          {QVector2D(view_.place_of(mouse_, size())), has_ring ? static_cast<float>(brush().radius) : 0});
    } catch (const std::exception&) {
      tell_(Severity::error, failure_text());
    }
  }

  void mousePressEvent(QMouseEvent* event) override {
    if (drag_ != Drag::none) return;
    mouse_ = last_dab_ = event->position();
    drag_ = event->button() == Qt::MiddleButton || event->modifiers().testFlag(Qt::ControlModifier)
                ? Drag::pan
                : Drag::orbit;
    if (drag_ == Drag::pan || event->button() != Qt::LeftButton || brush().tool == Tool::orbit) return;
    const std::optional<Touch> touch = touch_under(mouse_);
    if (!touch) return;
    drag_ = Drag::paint;
    Brush held = brush();
    held.erases = event->modifiers().testFlag(Qt::ShiftModifier);
    stroke_began(held);
    stroke_moved(*scene_.points, {*touch});
  }

  void mouseMoveEvent(QMouseEvent* event) override {
    const QPointF move = event->position() - mouse_;
    mouse_ = event->position();
    if (drag_ == Drag::orbit) turn(-0.4 * move.x(), 0.4 * move.y());
    if (drag_ == Drag::pan) view_.pan += view_.pixel(size()) * QPointF(move.x(), -move.y());
    if (drag_ == Drag::paint) paint_to_mouse();
    if (drag_ != Drag::none || brush().tool != Tool::orbit) update();
  }

  void mouseReleaseEvent(QMouseEvent* event) override {
    if (event->buttons() != Qt::NoButton) return;
    if (std::exchange(drag_, Drag::none) == Drag::paint) stroke_ended();
    update();
  }

  /// The place under the mouse stays there.
  void wheelEvent(QWheelEvent* event) override {
    const QPointF place = view_.place_of(event->position(), size());
    zoom_by(std::pow(1.2, event->angleDelta().y() / 120.0));
    view_.pan += view_.place_of(event->position(), size()) - place;
  }

  void keyPressEvent(QKeyEvent* event) override {
    const int key = event->key();
    if (key == Qt::Key_Left || key == Qt::Key_Right) return turn(key == Qt::Key_Left ? 15 : -15, 0);
    if (key == Qt::Key_Up || key == Qt::Key_Down) return turn(0, key == Qt::Key_Down ? 15 : -15);
    if (key == Qt::Key_Plus || key == Qt::Key_Equal) return zoom_by(1.2);
    if (key == Qt::Key_Minus) return zoom_by(1 / 1.2);
    QOpenGLWidget::keyPressEvent(event);
  }

  void leaveEvent(QEvent* /*event*/) override { update(); }

 private:
  enum class Drag { none, orbit, pan, paint };

  void turn(double azimuth, double elevation) {
    view_.camera.azimuth += azimuth;
    view_.camera.elevation = std::clamp(view_.camera.elevation + elevation, -90.0, 90.0);
    update();
  }

  void zoom_by(double factor) {
    view_.zoom = std::clamp(view_.zoom * factor, 0.1, 1000.0);
    update();
  }

  [[nodiscard]] std::optional<Touch> touch_under(QPointF point) const {
    if (!scene_.points) return std::nullopt;
    const QPointF place = view_.place_of(point, size());
    return touch_at(*scene_.points, scene_.subject.model->mesh.triangles, view_.camera.axes(), place.x(),
                    place.y());
  }

  /// Dabs at even spaces, however fast the mouse moves.
  void paint_to_mouse() {
    const double spacing = std::max(0.3 * brush().radius / view_.pixel(size()), 2.0);
    std::vector<Touch> touches;
    for (QLineF rest(last_dab_, mouse_); rest.length() >= spacing; rest.setP1(last_dab_)) {
      last_dab_ = rest.pointAt(spacing / rest.length());
      if (const std::optional<Touch> touch = touch_under(last_dab_)) touches.push_back(*touch);
    }
    if (!touches.empty()) stroke_moved(*scene_.points, touches);
  }

  Tell tell_;
  std::unique_ptr<Renderer> renderer_;
  Scene scene_;
  Shared<Textures> textures_;
  Viewpoint view_;
  Drag drag_ = Drag::none;
  QPointF mouse_;
  QPointF last_dab_;
};

}  // namespace flo::viewer
