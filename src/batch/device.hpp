#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

namespace flo::detail::batch {

/// What the scheduler knows of a device. Sizes are in triangles.
struct Device {
  std::string name;
  /// The host's cores, or the small meshes that a GPU solves at once.
  int units = 1;
  /// Threads that each read, solve and write a mesh. Those beyond `units` keep the files moving.
  int workers = 1;
  /// A mesh takes one unit for each of these that it holds.
  double grain = 1e300;
  /// A first guess at the seconds that one unit needs for a triangle.
  double pace = 1;

  [[nodiscard]] int units_for(double size) const {
    return static_cast<int>(std::clamp<double>(size / grain, 1, units));
  }
};

/// Each device's pace, learnt from the meshes that it has solved.
class Paces {
 public:
  void add(const Device& device) { samples_.push_back({device.pace}); }

  void learn(std::size_t device, double size, double unit_seconds) {
    // Old meshes fade, since the first pay for warming up and the later are smaller.
    constexpr double kept = 0.8;
    Sample& sample = samples_[device];
    sample.size = kept * sample.size + size;
    sample.unit_seconds = kept * sample.unit_seconds + std::max(unit_seconds, 1e-9);
  }

  /// The guess for a device that has solved nothing is taken to be as far off as those for the others were.
  [[nodiscard]] double of(std::size_t device) const {
    const Sample& own = samples_[device];
    if (own.size > 0) return own.unit_seconds / own.size;
    double measured = 0;
    double guessed = 0;
    for (const Sample& sample : samples_) {
      measured += sample.unit_seconds;
      guessed += sample.guess * sample.size;
    }
    return guessed > 0 ? own.guess * measured / guessed : own.guess;
  }

 private:
  struct Sample {
    double guess;
    double size = 0;
    double unit_seconds = 0;
  };
  std::vector<Sample> samples_;
};

}  // namespace flo::detail::batch
