#pragma once

#include <QGenericMatrix>
#include <QOpenGLFunctions>
#include <QOpenGLShaderProgram>
#include <QOpenGLTexture>
#include <QPointF>
#include <QVector3D>
#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <stdexcept>
#include <vector>

#include "scene.hpp"
#include "shaders.hpp"

namespace flo::viewer {

inline QColor qt_color(const picture::Triple& color) {
  const auto channel = [](double value) { return static_cast<float>(std::clamp(value, 0.0, 1.0)); };
  return QColor::fromRgbF(channel(color[0]), channel(color[1]), channel(color[2]));
}

/// Lengths are in radii of the mesh, along the camera's axes.
struct Viewpoint {
  picture::Camera camera;
  QPointF pan = {};
  double zoom = 1;

  [[nodiscard]] double pixel(QSize size) const {
    return 2.1 / (zoom * std::min(size.width(), size.height()));
  }
  [[nodiscard]] QPointF place_of(QPointF point, QSize size) const {
    return pixel(size) * QPointF(point.x() - size.width() / 2.0, size.height() / 2.0 - point.y()) - pan;
  }
};

/// Owns all that is on the graphics card. Its context must be current throughout.
class Renderer : QOpenGLFunctions {
 public:
  Renderer() {
    initializeOpenGLFunctions();
    program_.addShaderFromSourceCode(QOpenGLShader::Vertex, vertex_shader);
    program_.addShaderFromSourceCode(QOpenGLShader::Fragment, fragment_shader);
    int location = 0;
    for (const char* name : {"position", "normal", "skin", "marks"})
      program_.bindAttributeLocation(name, location++);
    if (!program_.link())
      throw std::runtime_error("OpenGL refused the shaders: " + program_.log().toStdString());
    glGenBuffers(attributes, buffers_.data());
    lights_ = texture_of(light_image(), false);
  }
  Renderer(const Renderer&) = delete;
  Renderer& operator=(const Renderer&) = delete;
  ~Renderer() { glDeleteBuffers(attributes, buffers_.data()); }

  void clear() {
    glClearColor(0.16F, 0.18F, 0.21F, 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  }

  /// `brush` is the place and radius of a ring to draw on the mesh.
  void draw(const Scene& scene, const Shared<Textures>& textures, const Viewpoint& view, QSize size,
            QVector3D brush) {
    const bool is_texture = scene.skin->coloring == Coloring::texture;
    glEnable(GL_DEPTH_TEST);
    program_.bind();
    feed(0, scene.corners);
    feed(1, scene.normals);
    feed(2, {scene.skin, &scene.skin->corners});
    feed(3, scene.marks);
    aim(view, size);
    program_.setUniformValue("brush", brush);
    program_.setUniformValue("is_checker", scene.skin->coloring == Coloring::checker);
    program_.setUniformValue("is_labels", scene.skin->coloring == Coloring::labels);
    program_.setUniformValue("is_texture", is_texture);
    program_.setUniformValue("light_square", picture::light_square[0], picture::light_square[1],
                             picture::light_square[2]);
    program_.setUniformValue("lights", 1);
    lights_->bind(1);
    glActiveTexture(GL_TEXTURE0);
    const auto corners = static_cast<int>(scene.corners->size());
    if (is_texture) return draw_materials(textures, corners);
    const Texture ramp = texture_of(ramp_image(*scene.skin), false);
    ramp->bind();
    glDrawArrays(GL_TRIANGLES, 0, corners);
  }

 private:
  using Texture = std::unique_ptr<QOpenGLTexture>;
  static constexpr int attributes = 4;

  static Texture texture_of(const QImage& image, bool is_picture) {
    auto texture = std::make_unique<QOpenGLTexture>(
        image, is_picture ? QOpenGLTexture::GenerateMipMaps : QOpenGLTexture::DontGenerateMipMaps);
    texture->setMinMagFilters(is_picture ? QOpenGLTexture::LinearMipMapLinear : QOpenGLTexture::Linear,
                              QOpenGLTexture::Linear);
    texture->setWrapMode(is_picture ? QOpenGLTexture::Repeat : QOpenGLTexture::ClampToEdge);
    return texture;
  }

  /// Half the diffuse light and the gloss, by the normal's x and y.
  static QImage light_image() {
    constexpr int side = 128;
    QImage image(side, side, QImage::Format_RGB32);
    for (int i = 0; i < side * side; ++i) {
      const int row = i / side;
      const double x = (2 * (i % side) + 1.0) / side - 1;
      const double y = (2 * row + 1.0) / side - 1;
      const Vector normal = Vector(x, y, std::sqrt(std::max(1 - x * x - y * y, 0.0))).normalized();
      const picture::Light light = picture::light_at({normal.x(), normal.y(), normal.z()});
      image.setPixelColor(i % side, row, qt_color({light.diffuse / 2, light.gloss, 0}));
    }
    return image;
  }

  static QImage ramp_image(const picture::Skin& skin) {
    QImage image(256, 1, QImage::Format_RGB32);
    for (int x = 0; x < 256; ++x) {
      image.setPixelColor(x, 0, qt_color(skin.color_at(x / 255.0)));
    }
    return image;
  }

  void feed(int attribute, const Shared<CornerValues>& values) {
    glBindBuffer(GL_ARRAY_BUFFER, buffers_[attribute]);
    if (values != uploaded_[attribute]) {
      glBufferData(GL_ARRAY_BUFFER,
                   static_cast<GLsizeiptr>(values->size() * sizeof(CornerValues::value_type)), values->data(),
                   GL_DYNAMIC_DRAW);
      if (glGetError() == GL_OUT_OF_MEMORY)
        throw std::runtime_error("the mesh is too large for OpenGL to draw");
      uploaded_[attribute] = values;
    }
    if (values->empty()) {
      program_.disableAttributeArray(attribute);
      program_.setAttributeValue(attribute, 0.0F, 0.0F, 0.0F);
    } else {
      program_.enableAttributeArray(attribute);
      program_.setAttributeBuffer(attribute, GL_FLOAT, 0, 3);
    }
  }

  void aim(const Viewpoint& view, QSize size) {
    const auto axes = view.camera.axes();
    QMatrix3x3 matrix;
    for (int i = 0; i < 9; ++i) matrix(i / 3, i % 3) = static_cast<float>(axes[i / 3][i % 3]);
    const double pixel = view.pixel(size);
    program_.setUniformValue("axes", matrix);
    program_.setUniformValue("pan", view.pan);
    program_.setUniformValue("zoom", QPointF(2 / (pixel * size.width()), 2 / (pixel * size.height())));
    program_.setUniformValue("pixel", static_cast<float>(pixel));
  }

  void draw_materials(const Shared<Textures>& textures, int corners) {
    if (textures != uploaded_textures_) {
      GLint largest = 0;
      glGetIntegerv(GL_MAX_TEXTURE_SIZE, &largest);
      textures_.clear();
      for (const QImage& image : textures->images) {
        textures_.push_back(texture_of(image.scaled(image.size().boundedTo({largest, largest})), true));
      }
      uploaded_textures_ = textures;
    }
    const auto& changes = textures->materials.changes;
    for (auto change = changes.rbegin(); change != changes.rend() && corners > 0; ++change) {
      const int first = std::min(3 * change->first, corners);
      textures_[change->second]->bind();
      glDrawArrays(GL_TRIANGLES, first, corners - first);
      corners = first;
    }
  }

  QOpenGLShaderProgram program_;
  std::array<GLuint, attributes> buffers_{};
  std::array<Shared<CornerValues>, attributes> uploaded_;
  Texture lights_;
  Shared<Textures> uploaded_textures_;
  std::vector<Texture> textures_;
};

}  // namespace flo::viewer
