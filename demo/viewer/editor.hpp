#pragma once

#include <atomic>
#include <functional>

#include "jobs.hpp"
#include "worker.hpp"

namespace flo::viewer {

enum class Severity { warning, error };
using Tell = std::function<void(Severity, const std::string&)>;

/// The open mesh and every change to it. Only the interface's thread may call it; jobs run on its own.
class Editor {
 public:
  Editor(std::function<void()> changed, Tell tell) : changed_(std::move(changed)), tell_(std::move(tell)) {}
  Editor(const Editor&) = delete;
  Editor& operator=(const Editor&) = delete;
  ~Editor() { abandon_jobs(); }

  /// Null until a mesh is opened.
  [[nodiscard]] const Shared<Model>& model() const { return model_; }
  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] const History& history() const { return history_; }
  [[nodiscard]] bool is_running() const { return answered_ != asked_; }
  [[nodiscard]] bool has_unsaved_work() const {
    return state_.shown() != saved_.shown() || state_.marks != saved_.marks ||
           (state_.film && state_.film != saved_.film);
  }

  void open(Shared<Model> model) {
    abandon_jobs();
    model_ = std::move(model);
    saved_ = state_ = {Shared<Positions>(model_, &model_->mesh.positions),
                       share(Marks(model_->mesh.positions.rows()))};
    history_ = {};
    changed_();
  }

  void note_saved(const State& state) { saved_ = state; }

  /// Stops the job, if any, and starts a step of the history.
  void begin_change() {
    abandon_jobs();
    history_.remember(state_);
  }

  void paint(Shared<Marks> marks) {
    state_.marks = std::move(marks);
    changed_();
  }

  /// Follows the job at hand, if any, in place of those that wait: a moving brush then gets results as fast
  /// as the device gives them.
  void run(const Settings& settings) {
    follows_job_ = true;
    worker_.post_instead([this, request = Request{model_, state_, settings}, stop = stop_,
                          number = ++asked_] { work(request, stop, number); });
    changed_();
  }

  /// Keeps the best mesh so far.
  void cancel() { *stop_ = true; }

  void show_frame(int frame) {
    state_.frame = std::clamp(frame, 0, state_.last_frame());
    follows_job_ = state_.frame == state_.last_frame();
    changed_();
  }

  [[nodiscard]] bool follows_job() const { return follows_job_ && is_running(); }
  void stop_following() { follows_job_ = false; }

  /// Makes the shape on show the start of the next job. Painted curvature is used up if it made that shape.
  void keep() {
    begin_change();
    const bool uses_curvature = state_.frame > 0 && state_.film->is_spin;
    Marks marks = *state_.marks;
    for (Mark& mark : marks) mark.rho = 0;
    state_ = {state_.shown(), uses_curvature ? share(std::move(marks)) : state_.marks};
    changed_();
  }

  void clear_paint() {
    begin_change();
    paint(share(Marks(state_.marks->size())));
  }

  void undo() { travel(&History::undo); }
  void redo() { travel(&History::redo); }

 private:
  using Stop = std::shared_ptr<std::atomic<bool>>;

  void travel(void (History::*step)(State&)) {
    abandon_jobs();
    (history_.*step)(state_);
    changed_();
  }

  void abandon_jobs() {
    cancel();
    stop_ = std::make_shared<std::atomic<bool>>(false);
    answered_ = asked_;
  }

  /// On the worker's thread.
  void work(const Request& request, const Stop& stop, int number) {
    const auto reply = [&](Worker::Task answer) {
      worker_.reply([this, stop, answer = std::move(answer)] {
        if (stop != stop_) return;
        answer();
        changed_();
      });
    };
    try {
      const auto show = [&](const Film& film) { reply([this, film = share(film)] { take(film); }); };
      reply([this, number, film = share(run_job(request, *stop, show))] { finish(film, number); });
    } catch (const std::exception&) {
      reply([this, number, cause = failure_text()] {
        answered_ = number;
        tell_(Severity::error, cause);
      });
    }
  }

  void take(const Shared<Film>& film) {
    state_.film = film;
    state_.frame = follows_job_ ? state_.last_frame() : std::min(state_.frame, state_.last_frame());
  }

  void finish(const Shared<Film>& film, int number) {
    take(film);
    answered_ = number;
    if (is_running()) return;
    for (const std::string& warning : film->report.warnings) tell_(Severity::warning, warning);
    if (film->report.status == Status::stalled)
      tell_(Severity::warning, "stopped short: " + film->report.reason);
  }

  std::function<void()> changed_;
  Tell tell_;
  Shared<Model> model_;
  State state_;
  State saved_;
  History history_;
  /// Shared by the jobs of the current change; what others send is ignored.
  Stop stop_ = std::make_shared<std::atomic<bool>>(false);
  int asked_ = 0;
  int answered_ = 0;
  bool follows_job_ = false;
  Worker worker_;
};

}  // namespace flo::viewer
