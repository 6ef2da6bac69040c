// A user's lambda over vertices, faces or hinges, whose variables are the positions of their corners.
#pragma once

#include "flo/detail/problem/sampler.hpp"

namespace flo::detail {

/// The elements of one kind.
struct Stencils {
  Index count;
  int width;
  Array<Index> vertices;
  /// The places in `vertices`, by vertex.
  Buckets at_vertices;
  /// For a hinge, the corner opposite it in each of its faces.
  Array<Index> sides;
};

template <class Backend>
Stencils stencils_of(Backend& backend, const Discretization& mesh, ElementKind kind) {
  const Surface& surface = mesh.surface;
  const Rings rings = surface.rings();
  const FaceLinks* links = mesh.links.data();
  const int width = kind == ElementKind::vertex ? 1 : kind == ElementKind::face ? 3 : 4;
  const Array<Index> hinges = those_where(
      backend, width == 4 ? 3 * surface.face_count : 0,
      [=] FLO_KERNEL(Index corner) { return links[corner / 3].neighbours[corner % 3] > corner / 3; });
  const Index count = width == 1   ? surface.vertex_count
                      : width == 3 ? surface.face_count
                                   : static_cast<Index>(hinges.size());
  Stencils result{count,
                  width,
                  Array<Index>(backend, std::size_t{1} * count * width),
                  {},
                  Array<Index>(backend, 2 * hinges.size())};
  Index* vertices = result.vertices.data();
  Index* sides = result.sides.data();
  const Index* corners = hinges.data();
  backend.for_each(count, [=] FLO_KERNEL(Index e) {
    Index* own = vertices + e * width;
    if (width < 4) {
      for (int c = 0; c < width; ++c) own[c] = width == 1 ? e : rings.faces[e][c];
      return;
    }
    own[0] = rings.vertex_at(next_corner(corners[e]));
    own[1] = rings.vertex_at(previous_corner(corners[e]));
    sides[2 * e] = corners[e];
    sides[2 * e + 1] = rings.right[find_entry(rings, own[0], own[1])];
    for (int side = 0; side < 2; ++side) own[2 + side] = rings.vertex_at(sides[2 * e + side]);
  });
  result.at_vertices = group_by(backend, count * width, surface.vertex_count,
                                [=] FLO_KERNEL(Index place) { return vertices[place]; });
  return result;
}

/// Probes 0 to 2 shift an element along the axes. Those after them strain it by `probe_share`: a face along
/// an edge, across it and out of its plane, and a hinge along its edge and by its angle.
struct CornerProbes {
  const Index* vertices;
  int width;
  Views views;
  Frame frame;

  [[nodiscard]] FLO_HD Vec3 corner(Index e, int c) const { return views.x[vertices[e * width + c]]; }

  /// In the working frame, by the size of the first corner's first face.
  [[nodiscard]] FLO_HD double shift(Index e) const {
    const Index k = views.rings.offsets[vertices[e * width]];
    return probe_share * greater(norm(corner(e, 0) - views.x[views.rings.columns[k]]), 1e-6);
  }

  [[nodiscard]] FLO_HD Vec3 strain(int probe, Index e, int c) const {
    const Vec3 edge = corner(e, 1) - corner(e, 0);
    const Vec3 twice_area = cross(edge, corner(e, 2) - corner(e, 0));
    const Vec3 along = normalized(edge);
    if (width == 4 && probe == 4)
      return (c == 2 ? probe_share / greater(norm(edge), 1e-300) : 0) * twice_area;
    const Vec3 direction = probe == 3   ? along
                           : probe == 4 ? cross(normalized(twice_area), along)
                                        : normalized(twice_area);
    return (probe_share * dot(corner(e, c) - corner(e, 0), along)) * direction;
  }

  /// A hinge's second derivative by its angle, times this, is its bending modulus.
  [[nodiscard]] FLO_HD double area_per_squared_length(Index e) const {
    const Vec3 edge = corner(e, 1) - corner(e, 0);
    return 0.5 *
           (norm(cross(edge, corner(e, 2) - corner(e, 0))) + norm(cross(edge, corner(e, 3) - corner(e, 0)))) /
           greater(dot(edge, edge), 1e-300);
  }
};

template <class Backend>
class CornerTerm final : public SeparateTerm {
 public:
  CornerTerm(Backend& backend, const Discretization& mesh, const terms::Elements& term)
      : backend_(backend),
        mesh_(mesh),
        stencils_(stencils_of(backend, mesh, term.kind)),
        sampler_(backend, mesh, term, stencils_.vertices.data(), stencils_.count, 3 * stencils_.width) {}

  void add(const Views& views, double weight, double* value, Vec3* gradient) override {
    const Array<double> found = sampler_.results_of(variables(views, none));
    const Vec3* by_corners = reinterpret_cast<const Vec3*>(found.data());
    const Index* offsets = stencils_.at_vertices.offsets.data();
    const Index* places = stencils_.at_vertices.items.data();
    const double factor = weight * mesh_.caller.frame.scale;
    sampler_.add_values(found, weight, value);
    backend_.for_each(mesh_.surface.vertex_count, [=] FLO_KERNEL(Index i) {
      Vec3 total{};
      for (Index k = offsets[i]; k < offsets[i + 1]; ++k) total += by_corners[places[k]];
      gradient[i] += factor * total;
    });
  }

  void stiffen(const Views& views, double weight, Stiffness& stiffness) override {
    const int width = stencils_.width;
    const Index count = stencils_.count;
    const Array<double> before = variables(views, none);
    const Array<double> results = sampler_.results_of(before);
    const Array<FaceStiffness> of_sides =
        zeros<FaceStiffness>(backend_, width == 4 ? 3 * stiffness.faces.size() : 0);
    const CornerProbes probes = probes_at(views);
    const Index* offsets = stencils_.at_vertices.offsets.data();
    const Index* places = stencils_.at_vertices.items.data();
    const Index* sides = stencils_.sides.data();
    Symmetric3* springs = stiffness.springs.data();
    FaceStiffness* faces = stiffness.faces.data();
    FaceStiffness* corners = of_sides.data();
    for (int probe = 0; probe < (width == 1 ? 3 : width == 3 ? 6 : 5); ++probe) {
      const Array<double> after = variables(views, probe);
      const Array<double> moved_results = sampler_.results_of(after);
      const Response response{sampler_.table(before), sampler_.table(results), sampler_.table(after),
                              sampler_.table(moved_results)};
      backend_.for_each(probe < 3 ? mesh_.surface.vertex_count : 0, [=] FLO_KERNEL(Index i) {
        for (Index k = offsets[i]; k < offsets[i + 1]; ++k) {
          const Index e = places[k] / width;
          springs[i][probe] += finite_part((weight * probes.frame.scale / probes.shift(e)) *
                                           response.change(e, 3 * (places[k] % width)));
        }
      });
      backend_.for_each(probe < 3 ? 0 : count, [=] FLO_KERNEL(Index e) {
        const double own = finite_part(weight * response.stiffness(e, 3 * width));
        if (width == 3) return faces[e].add(probe < 5 ? own / 2 : 0, probe == 5 ? own : 0, 0);
        for (int side = 0; side < 2; ++side)
          corners[sides[2 * e + side]].add(probe == 3 ? own / 8 : 0, 0,
                                           probe == 4 ? own * probes.area_per_squared_length(e) / 3 : 0);
      });
    }
    backend_.for_each(static_cast<Index>(of_sides.size() / 3), [=] FLO_KERNEL(Index f) {
      for (Index k = 3 * f; k < 3 * f + 3; ++k) faces[f].add(corners[k].shear, 0, corners[k].bending_modulus);
    });
  }

  [[nodiscard]] Array<double> variables(const Views& views, int probe) const {
    Array<double> result = sampler_.room();
    const Table table = sampler_.table(result);
    const CornerProbes probes = probes_at(views);
    backend_.for_each(stencils_.count, [=] FLO_KERNEL(Index e) {
      const Vec3 shift = probe == none || probe >= 3 ? Vec3{} : probes.shift(e) * unit_vector(probe);
      for (int c = 0; c < probes.width; ++c)
        table.set(
            e, 3 * c,
            probes.frame.to_caller(probes.corner(e, c) + (probe < 3 ? shift : probes.strain(probe, e, c))));
    });
    return result;
  }

 private:
  [[nodiscard]] CornerProbes probes_at(const Views& views) const {
    return {stencils_.vertices.data(), stencils_.width, views, mesh_.caller.frame};
  }

  Backend& backend_;
  const Discretization& mesh_;
  Stencils stencils_;
  Sampler<Backend> sampler_;
};

}  // namespace flo::detail
