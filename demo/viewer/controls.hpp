#pragma once

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QGroupBox>
#include <QLabel>
#include <QPushButton>
#include <QSlider>
#include <QStandardItemModel>
#include <vector>

#include "brush.hpp"
#include "flo/types/device_info.hpp"
#include "jobs.hpp"
#include "option_form.hpp"

namespace flo::viewer {

/// The panel beside the canvas. Its lists are in the order of their enumerations.
class Controls : public QWidget {
 public:
  QComboBox* job = list("job", {});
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
    return {job->currentText().toLower().toStdString(), forms_[job->currentIndex()]->values(),
            device_->currentText().toStdString(), boundary_->isChecked()};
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
    form->addRow("Job", job);
    form->addRow("Device", device_);
    for (const char* name : {"flow", "sphere", "fair", "spin", "denoise", "minimize"}) {
      job->addItem(caption_for(name));
      form->addRow(forms_.emplace_back(new OptionForm(name)));
    }
    form->addRow(boundary_);
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(run);
    buttons->addWidget(cancel);
    form->addRow(buttons);
    form->addRow(keep);
    keep->setToolTip("Start the next job from the shape on show");
    const auto offer_options = [this] {
      const OptionForm* chosen = forms_[job->currentIndex()];
      for (OptionForm* options : forms_) options->setVisible(options == chosen);
      boundary_->setVisible(chosen->holds_vertices);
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
  std::vector<OptionForm*> forms_;
  QCheckBox* boundary_ = named("boundary", new QCheckBox("Pin the boundary"));
  QSlider* strength_ = slider("strength", 5, 200, 50);
};

}  // namespace flo::viewer
