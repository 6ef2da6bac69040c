#pragma once

// What the user works on. All of it is immutable and shared, so threads and the undo history need no copies.

#include <deque>
#include <filesystem>
#include <memory>
#include <set>
#include <vector>

#include "flo/picture.hpp"
#include "flo/types/report.hpp"

namespace flo::viewer {

using Vector = Eigen::Vector3d;

inline Vector to_vector(const picture::Triple& triple) { return Vector(triple.data()); }
inline View<const double> view_of(const Positions& positions) { return {positions.data(), positions.rows()}; }

template <class T>
using Shared = std::shared_ptr<const T>;

template <class T>
Shared<T> share(T value) {
  return std::make_shared<const T>(std::move(value));
}

/// A mesh as it was opened.
struct Model {
  explicit Model(io::Mesh opened) : mesh(std::move(opened)), look(mesh) {}

  io::Mesh mesh;
  picture::Model look;
};

/// What was painted on one vertex.
struct Mark {
  float rho = 0;
  bool is_pin = false;
  bool is_in_region = false;

  [[nodiscard]] bool is_blank() const { return rho == 0 && !is_pin && !is_in_region; }
};
using Marks = std::vector<Mark>;

inline bool has_curvature(const Marks& marks) {
  return std::any_of(marks.begin(), marks.end(), [](const Mark& mark) { return mark.rho != 0; });
}

struct Frame {
  Shared<Positions> positions;
  double energy;
  double distortion;
};

/// A job's input and its results: each step of a flow, or the end of any other job.
struct Film {
  /// Whether the painted curvature made it.
  bool is_spin;
  std::vector<Frame> frames;
  Report report;
};

struct State {
  /// What jobs start from.
  Shared<Positions> start;
  Shared<Marks> marks;
  Shared<Film> film = nullptr;
  int frame = 0;

  [[nodiscard]] int last_frame() const { return film ? static_cast<int>(film->frames.size()) - 1 : 0; }
  [[nodiscard]] const Shared<Positions>& shown() const {
    return film ? film->frames[frame].positions : start;
  }
};

class History {
 public:
  [[nodiscard]] bool can_undo() const { return !past_.empty(); }
  [[nodiscard]] bool can_redo() const { return !future_.empty(); }

  void remember(const State& state) {
    past_.push_back(state);
    future_.clear();
    forget_oldest();
  }

  void undo(State& state) { step(past_, future_, state); }
  void redo(State& state) { step(future_, past_, state); }

 private:
  static void step(std::deque<State>& from, std::deque<State>& to, State& state) {
    if (from.empty()) return;
    to.push_back(std::move(state));
    state = std::move(from.back());
    from.pop_back();
  }

  void forget_oldest() {
    constexpr double most_bytes = 2e9;
    std::set<const void*> counted;
    double bytes = 0;
    for (auto state = past_.rbegin(); state != past_.rend(); ++state) {
      const double shape = static_cast<double>(state->start->size()) * sizeof(double);
      if (counted.insert(state->start.get()).second) bytes += shape;
      if (counted.insert(state->film.get()).second) bytes += shape * state->last_frame();
      if (counted.insert(state->marks.get()).second)
        bytes += static_cast<double>(state->marks->size() * sizeof(Mark));
      if (bytes < most_bytes) continue;
      past_.erase(past_.begin(), std::prev(state.base()));
      return;
    }
  }

  std::deque<State> past_;
  std::deque<State> future_;
};

}  // namespace flo::viewer
