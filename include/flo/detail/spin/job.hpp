#pragma once

#include <cmath>
#include <memory>

#include "flo/detail/spin/part_spin.hpp"

namespace flo::detail {

/// Adds the warning that only all components together can give.
template <class Backend>
class SpinEngine final : public Engine {
 public:
  SpinEngine(const Placement& placement, const MeshView& mesh, const SpinRequest& request)
      : parts_(start_parts<Backend, PartSpin<Backend>>(placement, mesh, BalancedSpin{request, balance_},
                                                       hooks_for(request))) {
    warn_if_short();
  }

  bool step() override {
    if (report().status != Status::running) return false;
    const bool is_running = parts_->step();
    warn_if_short();
    return is_running;
  }
  void write_positions(const View<double>& positions) override { parts_->write_positions(positions); }
  bool allow_for(const Rounding& round) override { return parts_->allow_for(round); }
  Report& report() override { return parts_->report(); }

 private:
  static EngineHooks hooks_for(const SpinRequest& request) {
    EngineHooks hooks;
    hooks.held = &request.held;
    if (request.keep_apart) hooks.apart = Apart::as_bodies;
    hooks.holds_walls = true;
    return hooks;
  }

  void warn_if_short() {
    const double lost = balance_.forbidden + balance_.missed;
    if (report().status != Status::converged || lost <= 0.25 * balance_.asked || lost < 1e-20) return;
    const char* cause = balance_.forbidden > balance_.missed
                            ? "a surface that stays closed cannot take rho's mean, nor its parts along the "
                              "normal and around handles and holes"
                        : balance_.holds_vertices ? "the held vertices leave no room for more"
                                                  : "the mesh is too coarse or uneven for it";
    report().warnings.push_back("the change of curvature differs from rho by " +
                                percent(std::sqrt(lost / balance_.asked)) + ", because " + cause);
  }

  SpinBalance balance_;
  std::unique_ptr<Engine> parts_;
};

template <>
struct Job<SpinRequest> {
  template <class Backend>
  static std::unique_ptr<Engine> start(const Placement& placement, const MeshView& mesh,
                                       const SpinRequest& request) {
    return std::make_unique<SpinEngine<Backend>>(placement, mesh, request);
  }
};

}  // namespace flo::detail
