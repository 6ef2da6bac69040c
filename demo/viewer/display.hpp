#pragma once

#include "canvas.hpp"
#include "overlays.hpp"

namespace flo::viewer {

/// Keeps the canvas and its overlays up to date with the document.
class Display {
 public:
  Banner* banner = new Banner;
  Tell tell = [this](Severity severity, const std::string& message) { banner->tell(severity, message); };
  Canvas* canvas = new Canvas(tell);

  explicit Display(std::function<void()> caught_up) : caught_up_(std::move(caught_up)) {
    welcome_->setStyleSheet("color: #aab0b8; font-size: 14pt");
    auto* column = new QVBoxLayout(canvas);
    column->addWidget(banner);
    column->addStretch();
    column->addWidget(welcome_, 0, Qt::AlignCenter);
    column->addStretch();
    column->addWidget(legend_, 0, Qt::AlignCenter);
  }

  [[nodiscard]] bool is_current() const { return built_ == wanted_; }

  void show(const Subject& subject) {
    if (subject == wanted_) return;
    wanted_ = subject;
    worker_.post_instead([this, subject] { build(subject); });
  }

 private:
  /// On the worker's thread.
  void build(const Subject& subject) {
    try {
      worker_.reply([this, scene = builder_.build(subject)] { take(scene); });
    } catch (const std::exception&) {
      worker_.reply([this, cause = failure_text()] { tell(Severity::error, cause); });
    }
    worker_.reply([this, subject] {
      built_ = subject;
      caught_up_();
    });
  }

  void take(const Scene& scene) {
    welcome_->hide();
    legend_->show_scale(*scene.skin);
    canvas->show_scene(scene);
  }

  std::function<void()> caught_up_;
  QLabel* welcome_ = plain_label("welcome", "Drop a mesh here, or press Ctrl+O");
  Legend* legend_ = new Legend;
  Subject wanted_;
  Subject built_;
  SceneBuilder builder_;
  Worker worker_;
};

}  // namespace flo::viewer
