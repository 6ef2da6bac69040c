#pragma once

#include <memory>
#include <utility>

#include "flo/detail/engine/part_job.hpp"

namespace flo::detail {

/// Runs a job on an excerpt, and gives the figures of the whole surface.
class ExcerptJob final : public PartJob {
 public:
  ExcerptJob(Surface excerpt, double whole_energy, const PartStarters::Start& start)
      : excerpt_(std::move(excerpt)),
        job_(start(excerpt_)),
        other_energy_(whole_energy - job_->progress(0).energy_before) {
    note();
  }

  [[nodiscard]] const Progress& progress(Index /*part*/) const override { return progress_; }
  void store(Vec3* positions) override { job_->store(positions); }
  void store_arrays(Report& report) override { job_->store_arrays(report); }

  void step() override {
    try {
      job_->step();
    } catch (...) {
      note();
      throw;
    }
    note();
  }

 private:
  void note() {
    progress_ = job_->progress(0);
    progress_.energy += other_energy_;
    progress_.energy_before += other_energy_;
    progress_.distortion = 1 + excerpt_.area_share() * (progress_.distortion - 1);
  }

  Surface excerpt_;
  std::unique_ptr<PartJob> job_;
  double other_energy_;
  Progress progress_;
};

}  // namespace flo::detail
