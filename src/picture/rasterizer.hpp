#pragma once

#include <atomic>
#include <vector>

#include "image.hpp"

namespace flo::detail::drawing {

/// Draws triangles with 3 x 3 samples to a pixel. Each thread takes a band of rows, finds the nearest
/// triangle at every sample, and only then shades, so hidden and tiny triangles cost little.
class Rasterizer {
 public:
  /// x and y are pixels from the top left, and z grows towards the viewer.
  Rasterizer(Points points, const Corners& F, Image& image)
      : points_(std::move(points)),
        triangles_(F),
        image_(image),
        columns_(samples * image.width()),
        bands_((image.height() + band_pixels - 1) / band_pixels) {
    // From here on, samples lie at whole coordinates.
    for (Vec3& p : points_) p = {samples * p.x - 0.5, samples * p.y - 0.5, p.z};
    for (Index t = 0; t < count_of(F); ++t) {
      const Bounds box = bounds_of(t, 0, samples * image.height() - 1);
      if (box.left > box.right || box.top > box.bottom) continue;
      for (int band = box.top / band_rows; band <= box.bottom / band_rows; ++band) bands_[band].push_back(t);
    }
  }

  /// shade(triangle, weights of its corners, whether its front is seen) gives a Color.
  template <class Shade>
  void draw(const Shade& shade) {
    const int threads = std::min(available_threads(0), static_cast<int>(bands_.size()));
    std::vector<std::vector<Hit>> buffers(threads, std::vector<Hit>(std::size_t{band_rows} * columns_));
    std::atomic<std::size_t> next{0};
    in_parallel(threads, [&](Seat seat) {
      for (std::size_t band = next++; band < bands_.size(); band = next++) {
        if (bands_[band].empty()) continue;
        std::vector<Hit>& hits = buffers[seat.rank];
        std::fill(hits.begin(), hits.end(), Hit{});
        const int top = static_cast<int>(band) * band_pixels;
        for (const Index t : bands_[band]) cover(t, samples * top, hits);
        for (int y = top; y < top + band_pixels; ++y) {
          for (int x = 0; x < image_.width(); ++x) resolve(x, y, hits, shade);
        }
      }
    });
  }

 private:
  static constexpr int samples = 3;
  static constexpr int band_pixels = 16;
  static constexpr int band_rows = samples * band_pixels;

  struct Hit {
    float depth = -HUGE_VALF;
    Index triangle = -1;
  };

  struct Bounds {
    int left, right, top, bottom;
  };

  [[nodiscard]] Bounds bounds_of(Index t, int first_row, int last_row) const {
    Box box = empty_box();
    for (int k = 0; k < 3; ++k) box = grown(box, points_[triangles_(t, k)]);
    return {std::max(0, static_cast<int>(std::ceil(box.low.x))),
            std::min(columns_ - 1, static_cast<int>(std::floor(box.high.x))),
            std::max(first_row, static_cast<int>(std::ceil(box.low.y))),
            std::min(last_row, static_cast<int>(std::floor(box.high.y)))};
  }

  /// Twice the signed area that a sample makes with each edge. Two triangles get exactly opposite values for
  /// the edge between them, so no sample slips through.
  [[nodiscard]] Vec3 edge_areas(const Face& face, int x, int y) const {
    const auto area = [&](Index from, Index to) {
      const Vec3& a = points_[std::min(from, to)];
      const Vec3& b = points_[std::max(from, to)];
      const double value = (a.x - x) * (b.y - y) - (a.y - y) * (b.x - x);
      return from < to ? value : -value;
    };
    return {area(face[1], face[2]), area(face[2], face[0]), area(face[0], face[1])};
  }

  void cover(Index t, int first_row, std::vector<Hit>& hits) const {
    const Face face = face_at(triangles_, t);
    const Vec3 depths{points_[face[0]].z, points_[face[1]].z, points_[face[2]].z};
    const Bounds box = bounds_of(t, first_row, first_row + band_rows - 1);
    for (int y = box.top; y <= box.bottom; ++y) {
      for (int x = box.left; x <= box.right; ++x) {
        const Vec3 w = edge_areas(face, x, y);
        const double total = w.x + w.y + w.z;
        if (total == 0 || (std::min({w.x, w.y, w.z}) < 0 && std::max({w.x, w.y, w.z}) > 0)) continue;
        const auto depth = static_cast<float>(dot(w, depths) / total);
        Hit& hit = hits[(y - first_row) * columns_ + x];
        if (depth > hit.depth) hit = {depth, t};
      }
    }
  }

  template <class Shade>
  void resolve(int x, int y, const std::vector<Hit>& hits, const Shade& shade) {
    Color sum{0, 0, 0};
    int covered = 0;
    for (int row = samples * y; row < samples * (y + 1); ++row) {
      for (int column = samples * x; column < samples * (x + 1); ++column) {
        const Index t = hits[row % band_rows * columns_ + column].triangle;
        if (t < 0) continue;
        const Vec3 w = edge_areas(face_at(triangles_, t), column, row);
        const double total = w.x + w.y + w.z;
        sum += shade(t, (1 / total) * w, total < 0);
        ++covered;
      }
    }
    if (covered > 0) image_.paint(x, y, (1.0 / covered) * sum, covered / double{samples * samples});
  }

  Points points_;
  const Corners& triangles_;
  Image& image_;
  int columns_;
  std::vector<std::vector<Index>> bands_;
};

}  // namespace flo::detail::drawing
