#include <algorithm>
#include <cmath>

#include "flo/io/detail/conversion.hpp"
#include "message.hpp"
#include "picture/stb.hpp"
#include "rho_files.hpp"

namespace flo::detail {
namespace {

using Uv = Eigen::Matrix<double, 1, 2, Eigen::RowMajor | Eigen::DontAlign>;

class GreyImage {
 public:
  explicit GreyImage(const std::filesystem::path& path) : image_(drawing::read_grey_image(path)) {}

  /// Samples the centres of equal small triangles, about one a pixel, so that fine detail does not alias.
  [[nodiscard]] double mean_over(const Uv& a, const Uv& b, const Uv& c) const {
    const double longest = std::max({(b - a).norm(), (c - b).norm(), (a - c).norm()});
    const auto cuts = static_cast<int>(std::clamp(std::ceil(longest * std::max(width_, height_)), 1.0, 32.0));
    double total = 0;
    for (int i = 0; i < cuts; ++i) {
      for (int j = 0; j < cuts; ++j) {
        const Uv weights = (Uv(i, j) + Uv::Constant(1.0 / 3)) / cuts;
        const Uv inside = i + j < cuts ? weights : Uv(Uv::Ones() - weights);
        total += at(a + inside[0] * (b - a) + inside[1] * (c - a));
      }
    }
    return total / (cuts * cuts);
  }

 private:
  /// Bilinear. The image repeats, and v points up.
  [[nodiscard]] double at(const Uv& uv) const {
    const double x = std::max((uv[0] - std::floor(uv[0])) * width_ - 0.5, 0.0);
    const double y = std::max((std::ceil(uv[1]) - uv[1]) * height_ - 0.5, 0.0);
    const auto left = static_cast<int>(x);
    const auto top = static_cast<int>(y);
    const auto along = [&](int row) {
      return pixel(left, row) + (x - left) * (pixel(left + 1, row) - pixel(left, row));
    };
    return along(top) + (y - top) * (along(top + 1) - along(top));
  }

  [[nodiscard]] double pixel(int x, int y) const {
    const std::size_t row = std::min(y, height_ - 1);
    const std::uint16_t* grey_alpha = image_.samples.data() + 2 * (row * width_ + std::min(x, width_ - 1));
    const double offset = grey_alpha[0] - middle_;
    return offset / (offset < 0 ? middle_ : white - middle_) * (grey_alpha[1] / white);
  }

  static constexpr double white = 65535;
  drawing::Decoded<std::uint16_t> image_;
  /// 128 of 255 is widened to 128 * 257.
  double middle_ = image_.had_16_bits ? 32768 : 128 * 257;
  int width_ = image_.width;
  int height_ = image_.height;
};

}  // namespace

std::vector<double> read_rho_image(const std::filesystem::path& path, const FileTask& task) {
  const GreyImage image(path);
  const files::Source& mesh = task.source;
  std::vector<double> values(mesh.polygons.triangle_count());
  Index unmapped = 0;
  bool has_any = false;
  for (Index triangle = 0; triangle < mesh.polygons.triangle_count() && !mesh.uvs.empty(); ++triangle) {
    std::array<Uv, 3> corners;
    double largest = 0;
    for (int k = 0; k < 3; ++k) {
      corners[k] = Uv::Map(files::uv_at(mesh, mesh.corner(triangle, k)).data());
      largest = std::max(largest, corners[k].cwiseAbs().maxCoeff());
    }
    has_any = has_any || largest > 0;
    if (largest > 0 && largest < 1e9) {
      values[triangle] = image.mean_over(corners[0], corners[1], corners[2]);
    } else {
      ++unmapped;
    }
  }
  if (!has_any) {
    throw InputError(path.string() + ": an image is looked up through texture coordinates, and the mesh " +
                     "has none; add them, or give a value for each vertex or face");
  }
  if (unmapped > 0) {
    task.warn(text("rho is 0 on ", unmapped, " of ", values.size(), " triangles, which have no usable ",
                   "texture coordinates"));
  }
  return values;
}

}  // namespace flo::detail
