#pragma once

#include <QCheckBox>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QLabel>
#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "flo/named_job.hpp"

namespace flo::viewer {

/// Such as "Keep apart".
inline QString caption_for(const std::string& name) {
  const QString words = QString::fromStdString(name).replace('_', ' ');
  return words.left(1).toUpper() + words.mid(1);
}

/// A field for each number and switch in a job's table. Each is named as its option is.
class OptionForm : public QWidget {
 public:
  explicit OptionForm(const std::string& name) {
    NamedJob job(name);
    // Whole steps would leave little to watch.
    if (name == "flow") job.set("tau", 0.3);
    const JobTable table = job.table();
    holds_vertices = table.held != nullptr;
    form_->setContentsMargins(0, 0, 0, 0);
    form_->setRowWrapPolicy(QFormLayout::WrapLongRows);
    auto* purpose = new QLabel(table.summary + QString("."));
    purpose->setWordWrap(true);
    purpose->setForegroundRole(QPalette::PlaceholderText);
    form_->addRow(purpose);
    for (const Option& option : table.options) {
      // What is painted belongs to the vertices, so they must stay.
      if (option.name == std::string("remesh") || option.name == std::string("accuracy")) continue;
      const auto* on = std::get_if<bool*>(&option.field);
      if (on != nullptr && option.placeholder == nullptr) add_switch(option, **on);
      if (option.takes_number() && option.range.most >= 10 * resolution) add_number(option);
    }
    for (const Option& option : table.options) {
      if (option.excludes != nullptr) let_replace(option.name, option.excludes);
    }
  }

  [[nodiscard]] std::vector<std::pair<std::string, OptionValue>> values() const {
    std::vector<std::pair<std::string, OptionValue>> all;
    for (const QCheckBox* box : findChildren<QCheckBox*>())
      all.emplace_back(box->objectName().toStdString(), box->isChecked());
    for (const QDoubleSpinBox* box : findChildren<QDoubleSpinBox*>()) {
      if (is_set(*box) && box->isEnabledTo(this))
        all.emplace_back(box->objectName().toStdString(), box->value());
    }
    return all;
  }

  bool holds_vertices;

 private:
  static constexpr double resolution = 0.01;
  static constexpr double largest = 1e4;

  static bool is_set(const QDoubleSpinBox& box) {
    return box.suffix().isEmpty() && (box.specialValueText().isEmpty() || box.value() > box.minimum());
  }

  static void describe(QWidget* field, const Option& option) {
    field->setObjectName(option.name);
    field->setToolTip(option.help);
  }

  void add_switch(const Option& option, bool is_on) {
    auto* box = new QCheckBox(caption_for(option.name));
    describe(box, option);
    box->setChecked(is_on);
    form_->addRow(box);
  }

  void add_number(const Option& option) {
    auto* box = new QDoubleSpinBox;
    describe(box, option);
    const bool is_count = std::holds_alternative<std::optional<int>*>(option.field);
    const Range& range = option.range;
    const bool starts_unset = !option.number() && range.least >= 0;
    box->setDecimals(is_count ? 0 : 2);
    box->setSingleStep(is_count ? 1 : 0.1);
    box->setRange(range.least > 0 ? std::max(range.least, resolution) : std::max(range.least, -largest),
                  std::min(range.most, largest) - (range.why_open != nullptr ? resolution : 0));
    if (starts_unset) box->setSpecialValueText("Not set");
    box->setValue(option.number().value_or(0));
    if (!option.number() && !starts_unset) {
      // Qt's special text stands for the minimum, which is far from where a signed number starts.
      const auto mark = [box](double value) { box->setSuffix(value == 0 ? " (not set)" : ""); };
      connect(box, &QDoubleSpinBox::valueChanged, box, mark);
      mark(0);
    }
    form_->addRow(caption_for(option.name), box);
  }

  void let_replace(const char* name, const char* replaced) {
    auto* box = findChild<QDoubleSpinBox*>(name);
    connect(box, &QDoubleSpinBox::valueChanged, this,
            [box, other = findChild<QWidget*>(replaced)] { other->setEnabled(!is_set(*box)); });
  }

  QFormLayout* form_ = new QFormLayout(this);
};

}  // namespace flo::viewer
