#pragma once

// Checks of descent's parts that every back end must pass.

#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <utility>
#include <vector>

#include "flo/detail/descent/area_and_volume.hpp"
#include "flo/detail/descent/shell_metric.hpp"
#include "flo/detail/flow/energy.hpp"
#include "flo/detail/minimize/energy.hpp"
#include "shared_stages.hpp"
#include "support/draft.hpp"
#include "support/shapes.hpp"

namespace flo::test::descent {

using detail::Array;
using detail::Float4;
using detail::Vec3;

inline std::vector<Vec3> random_vectors(std::size_t count, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<Vec3> vectors(count);
  for (Vec3& vector : vectors) vector = random_point(random);
  return vectors;
}

struct Evaluation {
  double value;
  std::vector<Vec3> gradient;
};

/// A mesh on a back end.
template <class Backend>
struct Bench {
  Backend backend{detail::Placement{}};
  detail::LoadedMesh mesh;
  const detail::Surface& surface;
  Array<detail::FaceLinks> links;

  explicit Bench(const Shape& shape)
      : mesh(detail::load(backend, detail::BorrowedMesh(shape.V, shape.F).view())),
        surface(mesh.surfaces.at(0)),
        links(detail::link_faces(backend, surface)) {}

  /// The input, stretched and with each vertex moved by up to `jitter`.
  std::vector<Vec3> deformed(double jitter, unsigned seed) {
    std::vector<Vec3> x = downloaded(backend, surface.rest);
    const std::vector<Vec3> moves = random_vectors(x.size(), seed);
    for (std::size_t i = 0; i < x.size(); ++i)
      x[i] = Vec3{1.3 * x[i].x, x[i].y, 0.9 * x[i].z} + jitter * moves[i];
    return x;
  }

  /// Calls use(views, totals).
  template <class Use>
  void with_views(const std::vector<Vec3>& positions, Use use) {
    const Array<Vec3> x = detail::uploaded(backend, positions);
    const Array<detail::Facet> facets(backend, surface.face_count);
    const Array<detail::EvaluationTotals> totals(backend, 1);
    detail::find_facets(backend, surface, links.data(), x.data(), nullptr, facets.data(),
                        &totals.data()->facets);
    use(detail::Views{surface.rings(), surface.border.data(), links.data(), x.data(), facets.data()},
        totals.data());
  }

  template <class Terms>
  Evaluation evaluate(const Terms& terms, const std::vector<Vec3>& positions) {
    const Array<Vec3> gradient(backend, positions.size());
    double value = 0;
    with_views(positions, [&](const detail::Views& views, detail::EvaluationTotals* totals) {
      detail::evaluate(backend, surface, views, terms, totals, detail::GradientKeeper{gradient.data()});
      value = detail::fetch(backend, totals).value();
    });
    return {value, downloaded(backend, gradient)};
  }
};

/// Compares the gradient with central differences, along random directions.
template <class Backend, class Terms>
void expect_true_gradient(Bench<Backend>& bench, const char* name, const Terms& terms, unsigned seed) {
  constexpr double step = 1e-7;
  const std::vector<Vec3> x = bench.deformed(0.06, seed);
  const Evaluation middle = bench.evaluate(terms, x);
  for (unsigned turn = 1; turn <= 3; ++turn) {
    const std::vector<Vec3> direction = random_vectors(x.size(), seed + 100 * turn);
    std::vector<Vec3> ahead = x;
    std::vector<Vec3> behind = x;
    double slope = 0;
    double squared_size = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
      ahead[i] += step * direction[i];
      behind[i] -= step * direction[i];
      slope += dot(middle.gradient[i], direction[i]);
      squared_size += dot(middle.gradient[i], middle.gradient[i]);
    }
    ASSERT_GT(squared_size, 1e-12) << name << " is idle here, so the check would be empty";
    const double difference =
        (bench.evaluate(terms, ahead).value - bench.evaluate(terms, behind).value) / (2 * step);
    EXPECT_NEAR(slope, difference, 1e-5 * std::sqrt(squared_size)) << name;
  }
}

template <class Backend>
void expect_true_gradients(const Shape& shape, unsigned seed) {
  Bench<Backend> bench(shape);
  const Index faces = bench.surface.face_count;
  const detail::RestFace* rest = bench.surface.rest_faces.data();
  const Array<float> floors =
      detail::uploaded(bench.backend, std::vector<float>(faces, 13.0F / static_cast<float>(faces)));
  const detail::SphereTerm sphere{{}, {0.3, 0.5, -0.2}, 1.1, 0.05, 1, 0.3, 0.2};
  detail::SphereTerm inward_faces = sphere;
  inward_faces.orientation = -1;
  inward_faces.vertex_weight = 0;
  expect_true_gradient(bench, "Willmore", detail::WillmoreTerm{}, seed);
  expect_true_gradient(bench, "fold", detail::FoldTerm{{}, 0.7}, seed);
  expect_true_gradient(bench, "price", detail::DistortionTerm{{}, rest, 5, 0.02, 0}, seed);
  expect_true_gradient(bench, "floor", detail::AreaFloorTerm{{}, floors.data(), 0.4}, seed);
  expect_true_gradient(bench, "area", detail::TotalAreaTerm{{}, 3, 2}, seed);
  expect_true_gradient(bench, "sphere", sphere, seed);
  expect_true_gradient(bench, "facing", inward_faces, seed);
  expect_true_gradient(
      bench, "sum",
      detail::flow_terms(detail::FlowSetting{bench.surface, nullptr, 5, 1}, floors.data(), 0.01, sphere),
      seed);
}

template <class Backend>
void expect_true_membrane_gradients(const Shape& shape, unsigned seed) {
  Bench<Backend> bench(shape);
  const detail::Surface& surface = bench.surface;
  std::vector<float> varied;
  for (const Vec3& random : random_vectors(surface.vertex_count, seed))
    varied.push_back(static_cast<float>(random.x));
  const Array<float> curvature = detail::uploaded(bench.backend, varied);
  const Array<double> total(bench.backend, 1);
  const Array<Vec3> workspace(bench.backend, surface.vertex_count);
  const detail::HelfrichTerm bilayer{{}, curvature.data(), 0, 1.4, 0.3, total.data()};
  expect_true_gradient(bench, "Helfrich", detail::HelfrichTerm{{}, nullptr, 1.7, 0, 0, nullptr}, seed);
  expect_true_gradient(bench, "bilayer", bilayer, seed);
  expect_true_gradient(bench, "sliding", detail::SlidingTerm{{}, surface.laplacian(), 1, workspace.data()},
                       seed);
  expect_true_gradient(bench, "elasticity", detail::SoundnessTerm{{}, surface.rest_faces.data(), 1, 0, 0, 1},
                       seed);
  expect_true_gradient(bench, "membrane", detail::membrane::terms_for(surface, bilayer, workspace.data()),
                       seed);

  // Against other rest shapes, the faces count as torn, crushed and swollen in turn.
  std::vector<detail::RestFace> others = downloaded(bench.backend, surface.rest_faces);
  for (std::size_t f = 0; f < others.size(); ++f) {
    if (f % 3 == 0) others[f].half_cotangents[0] += 20;
    others[f].area *= f % 3 == 0 ? 1 : f % 3 == 1 ? 1e4 : 0.1;
  }
  const Array<detail::RestFace> rest = detail::uploaded(bench.backend, others);
  expect_true_gradient(bench, "guards", detail::SoundnessTerm{{}, rest.data(), 0, 0.1, 1, 1e-4}, seed);
}

/// Closed, open, with a handle, and with a face that has no area.
template <class Backend>
void expect_true_gradients_on_all_kinds() {
  Shape pinched = bumpy_sphere(1);
  pinched.V.row(pinched.F(7, 0)) = pinched.V.row(pinched.F(7, 1));
  unsigned seed = 0;
  for (const Shape& shape : {bumpy_sphere(2), bumpy_disk(5), torus(12, 8), pinched}) {
    SCOPED_TRACE(++seed);
    expect_true_gradients<Backend>(shape, seed);
    expect_true_membrane_gradients<Backend>(shape, seed);
  }
  Bench<Backend> fine(icosphere(3));
  expect_true_gradient(fine, "tear", detail::DistortionTerm{{}, fine.surface.rest_faces.data(), 0, 0.02, 1},
                       1);
}

/// L-BFGS needs a metric that is symmetric and positive, and that leaves held vertices alone.
template <class Backend>
void expect_sound_metric() {
  Bench<Backend> bench(bumpy_torus());
  Backend& backend = bench.backend;
  const Index count = bench.surface.vertex_count;
  std::vector<std::uint8_t> marks(count);
  for (Index i = 0; i < count; i += 500) marks[i] = 1;
  const Array<std::uint8_t> held = detail::uploaded(backend, marks);
  const Array<float> floors = detail::zeros<float>(backend, bench.surface.face_count);
  const detail::SphereTerm sphere{{}, {0, 0, 0}, 1, 0.01, 1, 1e-3, 0};
  detail::ShellMetric<Backend> metric(backend, bench.surface, held.data());
  bench.with_views(bench.deformed(0.005, 1), [&](const detail::Views& views, detail::EvaluationTotals*) {
    metric.refresh(views, detail::flow_terms(detail::FlowSetting{bench.surface, held.data(), 5, 1},
                                             floors.data(), 0.02, sphere));
  });
  const auto work = [&](unsigned of_forces, unsigned of_probe) {
    std::vector<Float4> forces;
    for (const Vec3& force : random_vectors(count, of_forces)) forces.push_back(narrowed(force));
    const Array<Float4> given = detail::uploaded(backend, forces);
    const Array<Float4> found(backend, count);
    metric.respond(given.data(), found.data());
    const std::vector<Float4> moves = downloaded(backend, found);
    const std::vector<Vec3> probe = random_vectors(count, of_probe);
    double total = 0;
    for (Index i = 0; i < count; ++i) {
      EXPECT_EQ(dot(moves[i], moves[i]) == 0, marks[i] == 1) << i;
      total += dot(widened(moves[i]).v, probe[i]);
    }
    return total;
  };
  EXPECT_GT(work(1, 1), 0);
  EXPECT_GT(work(2, 2), 0);
  EXPECT_NEAR(work(1, 2), work(2, 1), 1e-4 * std::sqrt(work(1, 1) * work(2, 2)));
}

}  // namespace flo::test::descent
