#pragma once

// What floats over the canvas.

#include <QBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QToolButton>

#include "editor.hpp"
#include "renderer.hpp"

namespace flo::viewer {

/// For text from files and their names, which must never be taken for markup.
inline QLabel* plain_label(const char* name, const QString& text = {}) {
  auto* label = new QLabel;
  label->setObjectName(name);
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  return label;
}

/// Errors and warnings, until they are dismissed or the next task begins.
class Banner : public QFrame {
 public:
  Banner() {
    setObjectName("banner");
    setAttribute(Qt::WA_NoMousePropagation);
    label_->setWordWrap(true);
    label_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* close = new QToolButton;
    close->setText("Dismiss");
    connect(close, &QToolButton::clicked, this, [this] { dismiss(); });
    auto* row = new QHBoxLayout(this);
    row->addWidget(label_, 1);
    row->addWidget(close, 0, Qt::AlignTop);
    hide();
  }

  void tell(Severity severity, const std::string& message) {
    constexpr int most_lines = 8;
    const QString line =
        (severity == Severity::error ? "Error: " : "Warning: ") + QString::fromStdString(message);
    if (lines_.contains(line)) return;
    lines_ << line;
    has_error_ |= severity == Severity::error;
    label_->setText(lines_.mid(std::max<qsizetype>(lines_.size() - most_lines, 0)).join('\n'));
    setStyleSheet(QString("#banner { background: %1; border-radius: 4px } QLabel { color: #202020 }")
                      .arg(has_error_ ? "#f9d3d0" : "#fdf0c4"));
    show();
  }

  void dismiss() {
    lines_.clear();
    label_->clear();
    has_error_ = false;
    hide();
  }

 private:
  QLabel* label_ = plain_label("message");
  QStringList lines_;
  bool has_error_ = false;
};

class Legend : public QWidget {
 public:
  Legend() {
    setObjectName("legend");
    setAttribute(Qt::WA_TransparentForMouseEvents);
    setFixedSize(fontMetrics().averageCharWidth() * 50, 2 * fontMetrics().height() + 30);
    hide();
  }

  void show_scale(const picture::Skin& skin) {
    skin_ = {skin.coloring, {}, skin.legend};
    setVisible(skin.legend.has_value());
    update();
  }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    if (!skin_.legend) return;
    const auto ticks = static_cast<int>(skin_.legend->labels.size());
    QPainter painter(this);
    painter.fillRect(rect(), QColor(41, 46, 54, 200));
    painter.setPen(QColor(0xe6e8eb));
    const int line = fontMetrics().height();
    const QRect bar(24, line + 10, width() - 48, 12);
    painter.drawText(QRect(0, 4, width(), line), Qt::AlignCenter,
                     QString::fromStdString(skin_.legend->title));
    for (int x = 0; x < bar.width(); ++x) {
      painter.fillRect(bar.x() + x, bar.y(), 1, bar.height(),
                       qt_color(skin_.color_at(x / (bar.width() - 1.0))));
    }
    for (int tick = 0; tick < ticks; ++tick) {
      const int x = bar.x() + bar.width() * tick / (ticks - 1);
      painter.drawText(QRect(x - 40, bar.bottom() + 4, 80, line), Qt::AlignCenter,
                       QString::fromStdString(skin_.legend->labels[tick]));
    }
  }

 private:
  /// Without its corners.
  picture::Skin skin_;
};

}  // namespace flo::viewer
