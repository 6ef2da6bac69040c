#pragma once

#include "canvas.hpp"
#include "controls.hpp"

namespace flo::viewer {

/// Turns the canvas's strokes into changes of the document, each one step of its history.
class Painting {
 public:
  Painting(Canvas& canvas, Editor& editor, Controls& controls, const std::function<bool()>& may_begin)
      : editor_(editor), controls_(controls) {
    canvas.brush = [&controls] { return controls.brush(); };
    canvas.stroke_began = [this, &canvas, may_begin](const Brush& brush) {
      // Just after opening, the canvas may still show the last mesh.
      if (canvas.subject().model == editor_.model() && may_begin()) begin(brush);
    };
    canvas.stroke_moved = [this](const Points& points, const std::vector<Touch>& touches) {
      extend(points, touches);
    };
    canvas.stroke_ended = [this] { end(); };
  }

 private:
  void begin(const Brush& brush) {
    editor_.begin_change();
    last_marks_ = editor_.state().marks;
    stroke_.emplace(editor_.model(), *last_marks_, brush);
    if (brush.paints_curvature()) controls_.job->setCurrentText("Spin");
  }

  /// Not after an undo or another mesh has taken its marks away.
  [[nodiscard]] bool is_painting() const { return stroke_ && editor_.state().marks == last_marks_; }

  void extend(const Points& points, const std::vector<Touch>& touches) {
    if (!is_painting()) return;
    for (const Touch& touch : touches) stroke_->dab(points, touch);
    editor_.paint(last_marks_ = share(stroke_->marks()));
    if (stroke_->brush().paints_curvature()) run();
  }

  /// Pins and regions wait for the end, or the mesh would flow away from under the brush.
  void end() {
    if (is_painting() && !stroke_->brush().paints_curvature()) run();
    stroke_.reset();
  }

  void run() {
    const Settings settings = controls_.settings();
    const bool is_idle =
        settings.is_spin() && !editor_.state().film && !editor_.is_running() && !has_curvature(*last_marks_);
    if (controls_.live->isChecked() && !is_idle) editor_.run(settings);
  }

  Editor& editor_;
  Controls& controls_;
  std::optional<Stroke> stroke_;
  Shared<Marks> last_marks_;
};

}  // namespace flo::viewer
