#include <array>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "window.hpp"

#include <QMainWindow>
#include <QMenuBar>
#include <QMimeData>
#include <QProgressBar>
#include <QStatusBar>

#include "display.hpp"
#include "files.hpp"
#include "flo/devices.hpp"
#include "painting.hpp"
#include "timeline.hpp"

namespace flo::viewer {
namespace {

QString summary_of(const Report& report) {
  constexpr std::array endings{"Stopped", "Converged", "Done", "Stalled", "Cancelled"};
  return QString("%1 after %2 %3 on %4, in %5 s")
      .arg(endings[static_cast<int>(report.status)])
      .arg(report.steps)
      .arg(report.steps == 1 ? "step" : "steps", QString::fromStdString(report.device))
      .arg(report.seconds.setup + report.seconds.steps, 0, 'f', 2);
}

class Window : public QMainWindow {
 public:
  Window(const QStringList& paths, const QStringList& allowed_folders) {
    lay_out();
    add_file_menus();
    add_job_menus();
    connect_parts();
    refresh();
    show();
    display_.canvas->setFocus();
    for (const QString& folder : allowed_folders) files_.allowed_folders.push_back(native_path(folder));
    files_.open_all(paths);
    // Starting CUDA can take seconds.
    scout_.post([this] { scout_.reply([this, found = devices()] { controls_->add_devices(found); }); });
  }

 protected:
  void dragEnterEvent(QDragEnterEvent* event) override { event->setAccepted(event->mimeData()->hasUrls()); }

  void dropEvent(QDropEvent* event) override {
    QStringList paths;
    for (const QUrl& url : event->mimeData()->urls()) {
      if (!url.isLocalFile())
        return display_.tell(Severity::error,
                             url.toString().toStdString() + " is not a file on this computer");
      paths << url.toLocalFile();
    }
    event->setDropAction(Qt::CopyAction);
    event->accept();
    files_.open_all(paths);
  }

  void closeEvent(QCloseEvent* event) override {
    event->setAccepted(may_close_ || (!editor_.has_unsaved_work() && !files_.is_saving()));
    if (event->isAccepted() || files_.is_saving()) return;
    files_.guard([this] {
      may_close_ = true;
      close();
    });
  }

 private:
  using Condition = std::function<bool()>;

  void lay_out() {
    setCentralWidget(new QWidget);
    auto* grid = new QGridLayout(centralWidget());
    grid->setContentsMargins({});
    grid->setSpacing(0);
    grid->addWidget(controls_, 0, 0, 2, 1);
    grid->addWidget(display_.canvas, 0, 1);
    grid->addWidget(timeline_, 1, 1);
    grid->setRowStretch(0, 1);
    busy_->setObjectName("busy");
    busy_->setRange(0, 0);
    busy_->setFixedSize(120, fontMetrics().height());
    status_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    status_->setIndent(6);
    statusBar()->addWidget(status_, 1);
    statusBar()->addPermanentWidget(busy_);
    statusBar()->addPermanentWidget(counts_);
    setAcceptDrops(true);
    resize(1180, 820);
  }

  /// The command and its button, if any, are enabled while `when` holds.
  QAction* add(QMenu* menu, const QString& text, const QKeySequence& key, const Files::Action& act,
               Condition when = nullptr, QPushButton* button = nullptr) {
    QAction* action = menu->addAction(text, this, act);
    action->setShortcut(key);
    if (when) conditions_.emplace_back(action, std::move(when));
    if (button == nullptr) return action;
    connect(button, &QPushButton::clicked, action, &QAction::trigger);
    connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
    return action;
  }

  /// Not while a file is read or written: changes made then would be lost.
  [[nodiscard]] bool can_edit() const { return editor_.model() && files_.activity().isEmpty(); }

  void add_file_menus() {
    const Condition editable = [this] { return can_edit(); };
    QMenu* file = menuBar()->addMenu("&File");
    add(file, "&Open…", QKeySequence::Open, [this] { files_.choose_mesh(); });
    add(
        file, "Open &texture…", {"Ctrl+T"}, [this] { files_.choose_texture(); }, editable);
    add(
        file, "Open &values or labels…", {"Ctrl+L"}, [this] { files_.choose_values(); }, editable);
    add(
        file, "&Save", QKeySequence::Save, [this] { files_.save(); }, editable);
    add(
        file, "Save &as…", {"Ctrl+Shift+S"}, [this] { files_.save_as(); }, editable);
    add(file, "&Quit", {"Ctrl+Q"}, [this] { close(); });
    QMenu* edit = menuBar()->addMenu("&Edit");
    add(
        edit, "&Undo", QKeySequence::Undo, [this] { editor_.undo(); },
        [this] { return can_edit() && editor_.history().can_undo(); });
    add(
        edit, "&Redo", {"Ctrl+Shift+Z"}, [this] { editor_.redo(); },
        [this] { return can_edit() && editor_.history().can_redo(); });
    add(
        edit, "&Clear all paint", {}, [this] { editor_.clear_paint(); }, editable, controls_->clear);
  }

  void add_job_menus() {
    const Condition has_film = [this] { return can_edit() && editor_.state().film; };
    QMenu* job = menuBar()->addMenu("&Job");
    add(
        job, "&Run", {"Ctrl+R"}, [this] { run(); }, [this] { return can_edit(); }, controls_->run);
    add(
        job, "&Cancel", {"Esc"}, [this] { editor_.cancel(); }, [this] { return editor_.is_running(); },
        controls_->cancel);
    add(
        job, "&Keep this shape", {"Ctrl+K"}, [this] { editor_.keep(); }, has_film, controls_->keep);
    job->addSeparator();
    add(
        job, "&Play or pause", {"Space"}, [this] { timeline_->play_or_pause(); }, has_film);
    add(
        job, "Step &back", {","}, [this] { timeline_->scrub(editor_.state().frame - 1); }, has_film);
    add(
        job, "Step &forward", {"."}, [this] { timeline_->scrub(editor_.state().frame + 1); }, has_film);
    QMenu* brush = menuBar()->addMenu("&Brush");
    for (int i = 0; i < controls_->tool->count(); ++i) {
      add(brush, controls_->tool->itemText(i), QString::number(i + 1),
          [this, i] { controls_->tool->setCurrentIndex(i); });
    }
    brush->addSeparator();
    add(brush, "&Smaller", {"["}, [this] { controls_->size->setValue(controls_->size->value() - 2); });
    add(brush, "&Larger", {"]"}, [this] { controls_->size->setValue(controls_->size->value() + 2); });
    QMenu* view = menuBar()->addMenu("&View");
    add(view, "&Reset", {"Ctrl+0"}, [this] { display_.canvas->reset_view(); });
    QAction* z_up = add(view, "&Z is up", {"Ctrl+U"}, [] {});
    z_up->setCheckable(true);
    connect(z_up, &QAction::toggled, this, [this](bool is_on) { display_.canvas->set_z_up(is_on); });
  }

  void connect_parts() {
    files_.changed = [this] { refresh(); };
    files_.began = [this] {
      display_.banner->dismiss();
      refresh();
    };
    files_.textures_read = [this](const Shared<Textures>& textures) {
      display_.canvas->show_textures(textures);
      has_texture_ = textures->has_image();
      if (has_texture_ || controls_->coloring() == Coloring::texture) {
        controls_->color->setCurrentIndex(
            static_cast<int>(has_texture_ ? Coloring::texture : Coloring::shaded));
      }
    };
    files_.values_read = [this](const Shared<VertexData>& values) {
      values_ = values;
      if (values || controls_->coloring() == Coloring::values)
        controls_->color->setCurrentIndex(values ? Controls::values_entry : 0);
    };
    connect(controls_->size, &QSlider::valueChanged, this, [this] { display_.canvas->update(); });
    connect(controls_->tool, &QComboBox::currentIndexChanged, this, [this] { display_.canvas->update(); });
    connect(controls_->color, &QComboBox::currentIndexChanged, this, [this] {
      if (controls_->coloring() == Coloring::texture && !has_texture_) {
        display_.tell(Severity::warning, "there is no texture yet; drop an image here, or press Ctrl+T");
      }
      if (controls_->coloring() == Coloring::values && !values_) {
        display_.tell(Severity::warning, "there are no values yet; drop their file here, or press Ctrl+L");
      }
      refresh();
    });
  }

  void run() {
    const Settings settings = controls_->settings();
    display_.banner->dismiss();
    if (settings.is_spin() && !has_curvature(*editor_.state().marks)) {
      return display_.tell(Severity::warning,
                           "spin needs curvature: paint some with the Bulge or Dent brush");
    }
    editor_.begin_change();
    editor_.run(settings);
  }

  [[nodiscard]] QString status() const {
    if (!files_.activity().isEmpty()) return files_.activity();
    if (editor_.is_running()) return "Running…";
    return editor_.state().film ? summary_of(editor_.state().film->report) : QString();
  }

  void refresh() {
    if (const Shared<Model>& model = editor_.model()) {
      display_.show({model, editor_.state().shown(), editor_.state().marks, controls_->coloring(), values_});
      counts_->setText(QString("%L1 vertices, %L2 triangles")
                           .arg(model->mesh.positions.rows())
                           .arg(model->mesh.triangles.rows()));
    }
    // Qt takes a single "[*]" for a placeholder.
    const QString name =
        files_.name().replace("[*]", "[*][*]") + (editor_.has_unsaved_work() ? " (unsaved)" : "");
    setWindowTitle(editor_.model() ? name + " - flo" : "flo");
    status_->setText(status());
    busy_->setVisible(editor_.is_running() || !files_.activity().isEmpty() || !display_.is_current());
    for (const auto& [action, when] : conditions_) action->setEnabled(when());
    timeline_->refresh();
  }

  Display display_{[this] { refresh(); }};
  Editor editor_{[this] { refresh(); }, display_.tell};
  Files files_{this, editor_, display_.tell};
  Controls* controls_ = new Controls;
  Timeline* timeline_ = new Timeline(editor_, [this] { return display_.is_current(); });
  Painting painting_{*display_.canvas, editor_, *controls_, [this] {
                       if (can_edit()) display_.banner->dismiss();
                       return can_edit();
                     }};
  QLabel* status_ = plain_label("status");
  QLabel* counts_ = plain_label("counts");
  QProgressBar* busy_ = new QProgressBar;
  std::vector<std::pair<QAction*, Condition>> conditions_;
  Shared<VertexData> values_;
  bool has_texture_ = false;
  bool may_close_ = false;
  Worker scout_;
};

}  // namespace

std::unique_ptr<QWidget> open_window(const QStringList& paths, const QStringList& allowed_folders) {
  return std::make_unique<Window>(paths, allowed_folders);
}

}  // namespace flo::viewer
