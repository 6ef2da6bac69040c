#pragma once

#include <QCheckBox>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QGroupBox>
#include <QLabel>
#include <QPushButton>
#include <QSlider>
#include <QStandardItemModel>
#include <array>
#include <optional>
#include <vector>

#include "brush.hpp"
#include "flo/device_info.hpp"
#include "jobs.hpp"

namespace flo::viewer {

/// The panel beside the canvas. Its lists are in the order of their enumerations.
class Controls : public QWidget {
 public:
  QComboBox* job = list("job", {"Flow", "Sphere", "Fair", "Spin", "Denoise", "Minimize"});
  QComboBox* tool = list("tool", {"None", "Bulge", "Dent", "Pins", "Region"});
  QComboBox* color = list("color", {"Shaded", "Distortion", "Curvature", "Checker", "Texture", "Values"});
  QSlider* size = slider("size", 2, 60, 15);
  QPushButton* run = named("run", new QPushButton("Run"));
  QPushButton* cancel = named("cancel", new QPushButton("Cancel"));
  QPushButton* keep = named("keep", new QPushButton("Keep this shape"));
  QPushButton* clear = named("clear", new QPushButton("Clear all paint"));
  QCheckBox* live = named("live", new QCheckBox("Run after each stroke"));

  /// The last entry of `color`.
  static constexpr int values_entry = 5;

  Controls() {
    auto* column = new QVBoxLayout(this);
    add_job_group(group(column, "Change"));
    add_brush_group(group(column, "Brush"));
    group(column, "View")->addRow("Colour", color);
    column->addStretch();
    for (QLabel* label : findChildren<QLabel*>())
      label->setMinimumWidth(fontMetrics().horizontalAdvance("Strength"));
    setFixedWidth(fontMetrics().averageCharWidth() * 38);
  }

  [[nodiscard]] Settings settings() const {
    return {static_cast<Job>(job->currentIndex()),
            device_->currentText().toStdString(),
            tau_->value(),
            radius_->value(),
            scale_->value(),
            boundary_->isChecked(),
            volume_->value() > 0 ? std::optional(volume_->value()) : std::nullopt,
            curvature_->value()};
  }

  [[nodiscard]] Brush brush() const {
    return {static_cast<Tool>(tool->currentIndex()), size->value() / 100.0, strength_->value() / 100.0};
  }

  [[nodiscard]] picture::Coloring coloring() const {
    return color->currentIndex() == values_entry ? picture::Coloring::values
                                                 : static_cast<picture::Coloring>(color->currentIndex());
  }

  void add_devices(const std::vector<DeviceInfo>& devices) {
    for (const DeviceInfo& device : devices) {
      auto* item = new QStandardItem(QString::fromStdString(device.name));
      item->setToolTip(
          "<p>" + QString::fromStdString(device.usable ? device.description : device.reason).toHtmlEscaped());
      item->setEnabled(device.usable);
      static_cast<QStandardItemModel*>(device_->model())->appendRow(item);
    }
  }

 private:
  template <class Widget>
  static Widget* named(const char* name, Widget* widget) {
    widget->setObjectName(name);
    return widget;
  }

  static QComboBox* list(const char* name, const QStringList& items) {
    auto* box = named(name, new QComboBox);
    box->addItems(items);
    return box;
  }

  static QSlider* slider(const char* name, int least, int most, int value) {
    auto* slider = named(name, new QSlider(Qt::Horizontal));
    slider->setRange(least, most);
    slider->setValue(value);
    return slider;
  }

  static QDoubleSpinBox* number(const char* name, double least, double most, double value,
                                const char* meaning) {
    auto* box = named(name, new QDoubleSpinBox);
    box->setRange(least, most);
    box->setSingleStep(0.1);
    box->setValue(value);
    box->setToolTip(meaning);
    return box;
  }

  static QFormLayout* group(QVBoxLayout* column, const char* title) {
    auto* box = new QGroupBox(title);
    column->addWidget(box);
    return new QFormLayout(box);
  }

  static QLabel* hint(const char* text) {
    auto* label = new QLabel(text);
    label->setWordWrap(true);
    label->setForegroundRole(QPalette::PlaceholderText);
    return label;
  }

  void add_job_group(QFormLayout* form) {
    static constexpr std::array purposes{"Rounds the mesh step by step, keeping its angles.",
                                         "Maps a closed mesh with no handles to the unit sphere.",
                                         "Removes detail that is finer than the radius.",
                                         "Bends the mesh by the curvature painted on it.",
                                         "Removes noise, and keeps sharp edges.",
                                         "Finds the shape that a membrane would take."};
    QLabel* purpose = hint("");
    form->addRow("Job", job);
    form->addRow(purpose);
    form->addRow("Device", device_);
    form->addRow("Step", tau_);
    form->addRow("Radius", radius_);
    form->addRow("Scale", scale_);
    volume_->setSpecialValueText("Free");
    form->addRow("Volume", volume_);
    form->addRow("Curvature", curvature_);
    form->addRow(boundary_);
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(run);
    buttons->addWidget(cancel);
    form->addRow(buttons);
    form->addRow(keep);
    keep->setToolTip("Start the next job from the shape on show");
    const auto offer_options = [this, form, purpose] {
      const auto offer = [form](QWidget* field, bool is_offered) {
        field->setVisible(is_offered);
        form->labelForField(field)->setVisible(is_offered);
      };
      const Job chosen = settings().job;
      purpose->setText(purposes[job->currentIndex()]);
      offer(tau_, chosen == Job::flow);
      offer(radius_, chosen == Job::fair);
      offer(scale_, chosen == Job::spin);
      offer(volume_, chosen == Job::minimize);
      offer(curvature_, chosen == Job::minimize);
      boundary_->setVisible(chosen != Job::sphere);
    };
    connect(job, &QComboBox::currentIndexChanged, this, offer_options);
    offer_options();
  }

  void add_brush_group(QFormLayout* form) {
    live->setChecked(true);
    form->addRow("Paint", tool);
    form->addRow("Size", size);
    form->addRow("Strength", strength_);
    form->addRow(live);
    form->addRow(clear);
    form->addRow(hint("Drag on the mesh to paint, with Shift to erase. The right button orbits."));
    const auto offer_options = [this] {
      size->setEnabled(brush().tool != Tool::orbit);
      strength_->setEnabled(brush().paints_curvature());
    };
    connect(tool, &QComboBox::currentIndexChanged, this, offer_options);
    offer_options();
  }

  QComboBox* device_ = list("device", {"auto"});
  QDoubleSpinBox* tau_ =
      number("step", 0.01, 1, 0.3, "The largest share of the curvature that a step removes");
  QDoubleSpinBox* radius_ = number("radius", 0.05, 1000, 1, "In mean edge lengths");
  QDoubleSpinBox* scale_ = number("scale", -100, 100, 1, "Multiplies the painted curvature");
  QDoubleSpinBox* volume_ = number("volume", 0, 0.99, 0, "The reduced volume, which is 1 for a sphere");
  QDoubleSpinBox* curvature_ = number("curvature", -100, 100, 0,
                                      "The spontaneous curvature; 1 is that of a sphere of the mesh's area");
  QCheckBox* boundary_ = named("boundary", new QCheckBox("Pin the boundary"));
  QSlider* strength_ = slider("strength", 5, 200, 50);
};

}  // namespace flo::viewer
