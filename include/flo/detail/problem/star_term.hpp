// A user's lambda over stars. flo takes its derivatives by the star's figures back to the positions.
#pragma once

#include "flo/detail/problem/sampler.hpp"

namespace flo::detail {

FLO_HD inline double angle_at(const FaceView<double>& face, int corner) {
  return atan2(2 * face.area, -dot(face.edges[next(corner)], face.edges[previous(corner)]));
}

/// Hands the lambda's derivatives to the chain rule.
struct StarResults {
  static constexpr unsigned sees = Sees::star | Sees::face;
  double weight;
  double length;
  Table variables;
  Table results;
  /// The derivative by the sum of the angles at each vertex, which the stars leave for the faces.
  double* by_angles;

  FLO_HD double on_star(const StarView<double>& star, StarDerivatives<double>& d) const {
    const Index i = star.index;
    const Vec3 normal = normalized(star.volume_gradient);
    const Vec3 by_normal = weight * results.vector(i, StarVariables::normal);
    const double by_gaussian =
        star.is_interior ? weight * results.at(i, StarVariables::gaussian_curvature) : 0;
    d.by_position += (weight * length) * results.vector(i, StarVariables::position);
    d.by_volume_gradient +=
        (by_normal - dot(by_normal, normal) * normal) / greater(norm(star.volume_gradient), 1e-150);
    d.by_mass += weight * length * length * results.at(i, StarVariables::area) -
                 by_gaussian * variables.at(i, StarVariables::gaussian_curvature) / star.mass;
    mean_curvature(star, weight * results.at(i, StarVariables::mean_curvature) / length, d);
    by_angles[i] = -by_gaussian / (star.mass * length * length);
    return 0;
  }

  FLO_HD double on_face(const FaceView<double>& face, FaceDerivatives<double>& d) const {
    for (int c = 0; c < 3; ++c) {
      const double by_angle = by_angles[face.corners[c]];
      if (by_angle == 0) continue;
      const Vec3 first = face.edges[next(c)];
      const Vec3 second = face.edges[previous(c)];
      const double adjacent = -dot(first, second);
      const double factor = by_angle / (adjacent * adjacent + 4 * face.area * face.area);
      d.by_area += 2 * factor * adjacent;
      d.by_edges[next(c)] += (2 * factor * face.area) * second;
      d.by_edges[previous(c)] += (2 * factor * face.area) * first;
    }
    return 0;
  }
};

template <class Backend>
class StarTerm final : public SeparateTerm {
 public:
  StarTerm(Backend& backend, const Discretization& mesh, const terms::Elements& term)
      : backend_(backend),
        mesh_(mesh),
        count_(mesh.surface.vertex_count),
        sampler_(backend, mesh, term, nullptr, count_, StarVariables::count),
        kernel_(backend, 1) {}

  void add(const Views& views, double weight, double* value, Vec3* gradient) override {
    const Array<double> given = variables(views);
    const Array<double> found = sampler_.results_of(given);
    const Array<double> by_angles(backend_, count_);
    const StarResults own{weight, mesh_.caller.frame.scale, sampler_.table(given), sampler_.table(found),
                          by_angles.data()};
    sampler_.add_values(found, weight, value);
    StarResults* kernel = kernel_.data();
    backend_.for_each(1, [=] FLO_KERNEL(Index) { *kernel = own; });
    const Array<EvaluationTotals> unused = zeros<EvaluationTotals>(backend_, 1);
    const GradientStorage<double> storage =
        differentiate(backend_, mesh_.surface, views, TermList<StarResults>{{kernel, 1}}, unused.data());
    const GradientParts<double> parts = storage.parts();
    backend_.for_each(count_, [=] FLO_KERNEL(Index i) { gradient[i] += parts(i); });
  }

  /// Probes 0 to 2 shift a star along the axes, 3 bends it, and 4 tilts it.
  void stiffen(const Views& views, double weight, Stiffness& stiffness) override {
    const Array<double> before = variables(views);
    const Array<double> results = sampler_.results_of(before);
    const Array<double> all_tensions(backend_, count_);
    const double length = mesh_.caller.frame.scale;
    Symmetric3* springs = stiffness.springs.data();
    double* bending = stiffness.bending.data();
    double* tensions = all_tensions.data();
    for (int probe = 0; probe < 5; ++probe) {
      const Array<double> after = copied(backend_, before.data(), before.size());
      const Table moved = sampler_.table(after);
      backend_.for_each(count_, [=] FLO_KERNEL(Index i) {
        const Vec3 normal = moved.vector(i, StarVariables::normal);
        const Vec3 tangent = normalized(cross(normal, unit_vector(normal.x * normal.x < 0.5 ? 0 : 1)));
        if (probe < 3)
          moved.at(i, StarVariables::position + probe) +=
              probe_share * sqrt(moved.at(i, StarVariables::area));
        if (probe == 3) moved.at(i, StarVariables::mean_curvature) += probe_share / length;
        if (probe == 4) moved.set(i, StarVariables::normal, normal + probe_share * tangent);
      });
      const Array<double> moved_results = sampler_.results_of(after);
      const Response response{sampler_.table(before), sampler_.table(results), moved,
                              sampler_.table(moved_results)};
      backend_.for_each(count_, [=] FLO_KERNEL(Index i) {
        const double mass = response.variables.at(i, StarVariables::area) / (length * length);
        const double own = finite_part(weight * response.stiffness(i, StarVariables::count));
        if (probe < 3)
          springs[i][probe] += finite_part((weight * length / (probe_share * sqrt(mass))) *
                                           response.change(i, StarVariables::position));
        if (probe == 3 && views.border[i] == 0) bending[i] += own / (4 * mass * mass);
        if (probe == 4)
          tensions[i] = finite_part(weight * length * length * response.results.at(i, StarVariables::area)) +
                        own / mass;
      });
    }
    FaceStiffness* faces = stiffness.faces.data();
    backend_.for_each(mesh_.surface.face_count, [=] FLO_KERNEL(Index f) {
      faces[f].add(0, VertexField{0, tensions}.mean_on(views.rings.faces[f]) * views.facets[f].area, 0);
    });
  }

  [[nodiscard]] Array<double> variables(const Views views) const {
    Array<double> result = sampler_.room();
    const Table table = sampler_.table(result);
    const Frame frame = mesh_.caller.frame;
    backend_.for_each(count_, [=] FLO_KERNEL(Index i) {
      const StarView<double> star = views.star(i);
      double defect = 2 * pi;
      for (Index k = views.rings.offsets[i]; k < views.rings.offsets[i + 1]; ++k) {
        const Index corner = views.rings.left[k];
        if (corner != none) defect -= angle_at(views.face(corner / 3), next(corner % 3));
      }
      StarDerivatives<double> unused{};
      const double area = star.mass * frame.scale * frame.scale;
      table.set(i, StarVariables::position, frame.to_caller(star.position));
      table.set(i, StarVariables::normal, normalized(star.volume_gradient));
      table.at(i, StarVariables::area) = area;
      table.at(i, StarVariables::mean_curvature) = mean_curvature(star, 0.0, unused) / frame.scale;
      table.at(i, StarVariables::gaussian_curvature) = star.is_interior ? defect / area : 0;
    });
    return result;
  }

 private:
  Backend& backend_;
  const Discretization& mesh_;
  Index count_;
  Sampler<Backend> sampler_;
  Array<StarResults> kernel_;
};

}  // namespace flo::detail
