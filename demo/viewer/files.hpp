#pragma once

#include <QBuffer>
#include <QFileDialog>
#include <QFileInfo>
#include <QImageReader>
#include <QMessageBox>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "editor.hpp"
#include "flo/io/data_file.hpp"
#include "flo/io/mesh_file.hpp"
#include "renderer.hpp"

namespace flo::viewer {

inline std::filesystem::path native_path(const QString& path) {
  return QFile::encodeName(path).toStdString();
}

/// Throws InputError.
inline QImage read_image(const std::filesystem::path& path, const std::string* bytes = nullptr) {
  QBuffer embedded;
  QImageReader reader(QFile::decodeName(path.c_str()));
  if (bytes != nullptr) {
    embedded.setData(QByteArray::fromStdString(*bytes));
    reader.setDevice(&embedded);
  }
  const QImage image = reader.read();
  if (image.isNull())
    throw InputError(path.string() + ": the image cannot be read: " + reader.errorString().toStdString());
  return image.mirrored();
}

inline picture::Materials one_image(const std::filesystem::path& image) {
  picture::Materials materials;
  materials.list[0].image = image;
  return materials;
}

/// A material whose image cannot be read shows its colour.
inline Textures read_textures(picture::Materials materials, std::vector<std::string>& warnings) {
  Textures textures{std::move(materials), {}};
  for (const picture::Material& material : textures.materials.list) {
    QImage& image = textures.images.emplace_back(1, 1, QImage::Format_RGB32);
    image.fill(qt_color(material.color));
    try {
      if (!material.image.empty()) image = read_image(material.image, material.image_bytes.get());
    } catch (const InputError& error) {
      warnings.emplace_back(error.what());
    }
  }
  return textures;
}

/// Opening and saving: the dialogs, and the reading and writing on another thread.
class Files {
 public:
  using Action = std::function<void()>;

  std::function<void()> began;
  std::function<void()> changed;
  std::function<void(const Shared<Textures>&)> textures_read;
  /// Null when a new mesh has none.
  std::function<void(const Shared<VertexData>&)> values_read;

  std::vector<std::filesystem::path> allowed_folders;

  Files(QWidget* window, Editor& editor, Tell tell)
      : window_(window), editor_(editor), tell_(std::move(tell)) {}

  /// The name of the file last opened or saved.
  [[nodiscard]] QString name() const { return QFileInfo(path_).fileName(); }
  /// What is being read or written, if anything.
  [[nodiscard]] const QString& activity() const { return activity_; }
  [[nodiscard]] bool is_saving() const { return activity_.startsWith("Saving"); }

  void choose_mesh() {
    choose("Open a mesh", mesh_filter(), QFileDialog::AcceptOpen,
           [this](const QString& path) { open(path); });
  }

  void choose_texture() {
    choose("Open a texture", "Images (*.png *.jpg *.jpeg *.bmp)", QFileDialog::AcceptOpen,
           [this](const QString& path) { open_texture(path); });
  }

  void choose_values() {
    choose("Open values or labels", "All files (*)", QFileDialog::AcceptOpen,
           [this](const QString& path) { open_values(path); });
  }

  /// A mesh, an image and values, or any of them alone.
  void open_all(const QStringList& paths) {
    QStringList meshes;
    QString image;
    QString values;
    for (const QString& path : paths) {
      const bool is_image =
          QImageReader::supportedImageFormats().contains(QFileInfo(path).suffix().toLower().toUtf8());
      (is_image ? image : has_values(path) ? values : meshes.emplace_back()) = path;
    }
    if (meshes.size() > 1) return tell_(Severity::error, "the viewer shows one mesh at a time");
    if (!meshes.isEmpty()) return open(meshes.front(), image, values);
    if (!values.isEmpty()) return open_values(values);
    if (!image.isEmpty()) open_texture(image);
  }

  /// The opened file is replaced only if the user names it.
  void save(const Action& then = nullptr) { is_named_ ? write(path_, then) : save_as(then); }

  void save_as(const Action& then = nullptr) {
    choose("Save the shape on show", mesh_filter(), QFileDialog::AcceptSave,
           [this, then](const QString& path) { write(path, then); });
  }

  /// Goes on once nothing would be lost, or the user has said that it may be.
  void guard(const Action& then) {
    if (!editor_.has_unsaved_work()) return then();
    auto* box = new QMessageBox(QMessageBox::Warning, "flo", {},
                                QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, window_);
    box->setTextFormat(Qt::PlainText);
    box->setText("Save the changes to " + name() + "?");
    box->setAttribute(Qt::WA_DeleteOnClose);
    QObject::connect(
        box, &QDialog::finished, window_,
        [this, then](int answer) {
          if (answer == QMessageBox::Save) save(then);
          if (answer == QMessageBox::Discard) then();
        },
        Qt::QueuedConnection);
    box->open();
  }

 private:
  using Warnings = std::vector<std::string>;

  static QString mesh_filter() {
    QStringList patterns;
    for (const std::string& extension : io::extensions())
      patterns << "*." + QString::fromStdString(extension);
    return "Meshes (" + patterns.join(' ') + ' ' + patterns.join(' ').toUpper() + " lh.* rh.*)";
  }

  /// A file that cannot be unpacked is left for the reader of meshes to complain of.
  static bool has_values(const QString& path) {
    try {
      return path.endsWith(".txt") || path.endsWith(".csv") || io::is_data_file(native_path(path));
    } catch (const InputError&) {
      return false;
    }
  }

  static Shared<VertexData> read_values(const QString& path, const Model& model) {
    if (path.isEmpty()) return nullptr;
    VertexData data = io::read_data(native_path(path), static_cast<Index>(model.mesh.positions.rows()));
    data.column_metadata.resize(data.columns);
    data.column_metadata[0].emplace("Name", QFileInfo(path).fileName().toStdString());
    return share(std::move(data));
  }

  void open_values(const QString& path) {
    if (!editor_.model()) return tell_(Severity::error, "open a mesh before its values");
    perform("Reading", path, [this, path, model = editor_.model()](Warnings&) -> Action {
      return [this, values = read_values(path, *model)] { values_read(values); };
    });
  }

  void choose(const char* title, const QString& filter, QFileDialog::AcceptMode mode,
              const std::function<void(const QString&)>& use) {
    auto* dialog = new QFileDialog(window_, title, QFileInfo(path_).path(), filter);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(mode);
    if (mode == QFileDialog::AcceptOpen) dialog->setFileMode(QFileDialog::ExistingFile);
    if (mode == QFileDialog::AcceptSave) dialog->setDefaultSuffix(QFileInfo(path_).suffix());
    QObject::connect(dialog, &QFileDialog::fileSelected, window_, use, Qt::QueuedConnection);
    dialog->open();
  }

  void open(const QString& path, const QString& image = {}, const QString& values = {}) {
    guard([=] {
      perform("Reading", path, [=](Warnings& warnings) { return read(path, image, values, warnings); });
    });
  }

  Action read(const QString& path, const QString& image, const QString& values, Warnings& warnings) {
    const auto model = std::make_shared<const Model>(io::read(native_path(path), 0, allowed_folders));
    warnings = model->mesh.warnings();
    picture::Materials materials;
    if (model->look.has_texture_coordinates()) {
      materials = image.isEmpty() ? model->look.materials(warnings) : one_image(native_path(image));
    } else if (!image.isEmpty()) {
      warnings.emplace_back(no_uvs);
    }
    return [this, path, model, data = read_values(values, *model),
            textures = share(read_textures(std::move(materials), warnings))] {
      path_ = path;
      is_named_ = false;
      values_read(nullptr);
      editor_.open(model);
      textures_read(textures);
      if (data) values_read(data);
    };
  }

  void open_texture(const QString& path) {
    if (!editor_.model()) return tell_(Severity::error, "open a mesh before its texture");
    if (!editor_.model()->look.has_texture_coordinates()) return tell_(Severity::error, no_uvs);
    perform("Reading", path, [this, file = native_path(path)](Warnings&) -> Action {
      return [this, textures = share(Textures{one_image(file), {read_image(file)}})] {
        textures_read(textures);
      };
    });
  }

  void write(const QString& path, const Action& then) {
    perform(
        "Saving", path,
        [this, path, then, model = editor_.model(), state = editor_.state()](Warnings& warnings) -> Action {
          io::Mesh mesh = model->mesh;
          mesh.positions = *state.shown();
          warnings = io::write(native_path(path), mesh);
          return [this, path, then, state] {
            path_ = path;
            is_named_ = true;
            editor_.note_saved(state);
            if (then) then();
          };
        });
  }

  /// `task` runs on the worker, and returns what is then done on this thread.
  void perform(const QString& verb, const QString& path, const std::function<Action(Warnings&)>& task) {
    if (!activity_.isEmpty())
      return tell_(Severity::error, activity_.toStdString() + " Try again when that is done.");
    activity_ = verb + " " + QFileInfo(path).fileName() + "…";
    began();
    worker_.post([this, task] {
      Warnings warnings;
      Action outcome;
      try {
        outcome = task(warnings);
      } catch (const std::exception&) {
        outcome = [this, cause = failure_text()] { tell_(Severity::error, cause); };
      }
      worker_.reply([this, warnings, outcome] {
        activity_.clear();
        outcome();
        for (const std::string& warning : warnings) tell_(Severity::warning, warning);
        changed();
      });
    });
  }

  static constexpr const char* no_uvs = "the mesh has no texture coordinates; the checker needs none";

  QWidget* window_;
  Editor& editor_;
  Tell tell_;
  QString path_;
  bool is_named_ = false;
  QString activity_;
  Worker worker_;
};

}  // namespace flo::viewer
