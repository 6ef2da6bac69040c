// The figures of docs/quality.md, as counters of benchmarks named quality/table/mesh/method.

#include <Eigen/SparseCore>
#include <cmath>
#include <functional>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "baselines.hpp"
#include "cases.hpp"
#include "flo/compare.hpp"
#include "flo/denoise.hpp"
#include "flo/fair.hpp"
#include "flo/flow.hpp"
#include "flo/sphere.hpp"
#include "support/noise.hpp"
#include "support/survey.hpp"

namespace flo::bench {
namespace {

using test::Shape;

/// Taubin's lambda/mu smoothing (1995) of a closed mesh, with uniform weights.
class Taubin {
 public:
  explicit Taubin(const Shape& shape) : mean_(shape.V.rows(), shape.V.rows()), positions_(shape.V) {
    std::vector<Eigen::Triplet<double>> links;
    for (const auto face : shape.F.rowwise()) {
      for (int corner = 0; corner < 3; ++corner) links.emplace_back(face[corner], face[(corner + 1) % 3], 1);
    }
    mean_.setFromTriplets(links.begin(), links.end());
    for (Index i = 0; i < mean_.rows(); ++i) mean_.row(i) /= mean_.row(i).sum();
  }

  const Positions& pass() {
    for (const double weight : {0.5, -0.53}) positions_ += weight * (mean_ * positions_ - positions_).eval();
    return positions_;
  }

 private:
  Eigen::SparseMatrix<double, Eigen::RowMajor> mean_;
  Positions positions_;
};

/// What a method made of a mesh, and the counters that only it knows.
struct Scored {
  Positions positions;
  benchmark::UserCounters counters;
};

using Method = std::function<Scored(const Shape&)>;

Scored scored(Result result) {
  return {std::move(result.positions),
          {{"steps", result.report.steps},
           {"converged", result.report.converged() ? 1 : 0},
           {"spin", result.report.steps_by_method.spin},
           {"descent", result.report.steps_by_method.descent},
           {"sphere_map", result.report.steps_by_method.sphere_map}}};
}

Result faired(const Shape& shape, const Device& device, double radius) {
  auto options = device.options<FairOptions>();
  options.radius = radius;
  return fair(shape.V, shape.F, options);
}

/// As many passes as move the vertices as far as fairing at radius 1 does.
Scored taubin_to_match_fair(const Shape& shape) {
  const double goal = (faired(shape, usable_devices().back(), 1).positions - shape.V).norm();
  Taubin taubin(shape);
  for (int passes = 1;; ++passes) {
    const Positions& x = taubin.pass();
    if ((x - shape.V).norm() >= goal || passes == 1000) return {x, {{"setting", passes}}};
  }
}

/// Of the results of `smooth` at these settings, in order, the one whose normals are nearest the clean ones.
Scored best_denoised(const Shape& clean, const std::vector<double>& settings,
                     const std::function<Positions(double)>& smooth) {
  Scored best;
  double least = std::numeric_limits<double>::infinity();
  for (const double setting : settings) {
    Positions x = smooth(setting);
    const double error = normal_error(clean, x);
    if (!(error < least)) continue;
    least = error;
    best = {std::move(x), {{"setting", setting}, {"normal_error", error}}};
  }
  return best;
}

Scored denoised_by_taubin(const Shape& clean, const Shape& noisy) {
  std::vector<double> passes;
  for (int count = 1; count <= 100; ++count) passes.push_back(count);
  Taubin taubin(noisy);
  return best_denoised(clean, passes, [&](double) { return taubin.pass(); });
}

Scored denoised_by_fair(const Shape& clean, const Shape& noisy) {
  return best_denoised(clean, {0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.85, 1}, [&](double radius) {
    return faired(noisy, usable_devices().back(), radius).positions;
  });
}

Scored with_error(const Shape& clean, const Positions& x) {
  return {x, {{"normal_error", normal_error(clean, x)}, {"turned", flips(clean, x)}}};
}

/// Those without an extension are made here; the others are in FLO_TEST_DATA.
Shape named_mesh(const std::string& name) {
  if (name == "spot") return test::spot();
  if (name == "spot_subdivided") return test::loop_subdivide(test::spot());
  for (const test::Specimen& specimen : test::survey()) {
    if (specimen.name == name) return specimen.make();
  }
  return name == "bumpy_torus" ? test::bumpy_torus() : data_mesh(name);
}

void score(benchmark::State& state, const Shape& shape, const Method& method) {
  Scored result;
  for ([[maybe_unused]] auto iteration : state) result = method(shape);
  const Comparison figures = compare(shape.V, result.positions, shape.F);
  state.counters = result.counters;
  state.counters.insert({{"vertices", static_cast<double>(shape.V.rows())},
                         {"energy_before", figures.energy_before},
                         {"energy", figures.energy},
                         {"distortion", figures.distortion},
                         {"distortion_max", figures.distortion_max},
                         {"volume_ratio", figures.volume_ratio},
                         {"moved_in_edges", figures.moved_in_edges},
                         {"off_sphere", figures.off_sphere},
                         {"flips", figures.facing_centre},
                         {"cost", figures.energy + 5 * (figures.distortion - 1)}});
}

struct QualityTable {
  std::string name;
  std::vector<std::string> meshes;

  void add_method(const std::string& label, const Method& method) const {
    for (const std::string& mesh : meshes) {
      if (mesh.find('.') != std::string::npos && !has_data_mesh(mesh)) continue;
      const auto body = [mesh, method](benchmark::State& state) { score(state, named_mesh(mesh), method); };
      add(("quality/" + name).append("/").append(mesh).append("/").append(label), body)
          ->UseRealTime()
          ->Iterations(1);
    }
  }

  /// On the GPU, and on the host with all threads.
  void add_flo(const std::function<Scored(const Shape&, const Device&)>& method) const {
    for (const Device& device : usable_devices()) {
      if (device.is_host() && device.label != "host:all") continue;
      add_method(device.name, [method, device](const Shape& shape) { return method(shape, device); });
    }
  }
};

void add_noise_benchmarks(const std::string& level, const std::vector<std::string>& meshes) {
  const auto noisy = [deviation = std::stod(level)](const Shape& clean) {
    return with_noise(clean, deviation);
  };
  const QualityTable table{"noise/" + level, meshes};
  table.add_method("noisy", [=](const Shape& clean) { return with_error(clean, noisy(clean).V); });
  table.add_method("taubin", [=](const Shape& clean) { return denoised_by_taubin(clean, noisy(clean)); });
  table.add_method("fair", [=](const Shape& clean) { return denoised_by_fair(clean, noisy(clean)); });
  table.add_flo([=](const Shape& clean, const Device& device) {
    return with_error(clean, denoise(noisy(clean).V, clean.F, device.options<DenoiseOptions>()).positions);
  });
}

}  // namespace

void add_quality_benchmarks() {
  const auto flowed = [](const Shape& shape, const Device& device) {
    return scored(flow(shape.V, shape.F, device.options<FlowOptions>()));
  };
  const QualityTable flows{"flow",
                           {"spot", "fandisk.obj", "armadillo.obj", "fsaverage5_pial_left.ply", "bunny.off",
                            "cow.off", "rocker-arm.obj", "fertility.off", "femur.off", "plate_holes.STL",
                            "genus200.ply", "bumpy_torus", "demosthenes-low-res.obj", "stanford-bunny.obj"}};
  flows.add_flo(flowed);
  for (const test::Specimen& specimen : test::survey()) {
    QualityTable{"survey/" + specimen.family, {specimen.name}}.add_flo(flowed);
  }

  const QualityTable fairings{"fair", {"armadillo.obj", "bunny.off"}};
  fairings.add_flo([](const Shape& shape, const Device& device) { return scored(faired(shape, device, 1)); });
  fairings.add_method("taubin", taubin_to_match_fair);

  for (const char* level : {"0.1", "0.3", "0.6"}) add_noise_benchmarks(level, {"fandisk.obj"});
  add_noise_benchmarks("0.2", {"spot_subdivided", "fertility.off", "rocker-arm.obj", "armadillo.obj",
                               "bunny.off", "demosthenes-low-res.obj"});

  const QualityTable spheres{"sphere",
                             {"spot", "fandisk.obj", "armadillo.obj", "fsaverage5_pial_left.ply", "bunny.off",
                              "cow.off", "dino.off"}};
  spheres.add_flo([](const Shape& shape, const Device& device) {
    return scored(sphere(shape.V, shape.F, device.options<SphereOptions>()));
  });
  spheres.add_method("cmcf", [](const Shape& shape) {
    CmcfResult result = cmcf(shape, 1);
    return Scored{std::move(result.positions), {{"steps", result.steps}}};
  });
}

}  // namespace flo::bench
