// A user's function of all positions, as a term.
#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "flo/detail/descent/energy.hpp"
#include "flo/detail/mesh/places.hpp"
#include "flo/detail/problem/caller_rows.hpp"
#include "flo/terms/function.hpp"

namespace flo::detail {

/// Each vertex takes a step of about a hundredth of its edges, with a sign of its own, across the surface or
/// along it.
struct RoughProbe {
  Views views;
  bool is_across;

  [[nodiscard]] FLO_HD Vec3 at(Index i) const {
    const StarView<double> star = views.star(i);
    const Vec3 normal = normalized(star.volume_gradient);
    const Vec3 edge = views.x[views.rings.columns[views.rings.offsets[i]]] - star.position;
    return ((scrambled(i + 1) & 256U) == 0 ? 0.01 : -0.01) * sqrt(star.mass) *
           (is_across ? normal : normalized(cross(normal, edge)));
  }
};

template <class Backend>
class FunctionTerm final : public SeparateTerm {
 public:
  FunctionTerm(Backend& backend, const Discretization& mesh, const CallerRows<Backend>& rows,
               View<const Index> triangles, terms::Function function)
      : backend_(backend),
        mesh_(mesh),
        rows_(rows),
        triangles_(triangles),
        function_(std::move(function)),
        count_(mesh.surface.vertex_count) {
    if (!function_.evaluate) throw OptionError("the function is empty");
    check_reach(backend, View<double>{nullptr, 0, 3, 1, function_.cuda_device});
  }

  void add(const Views& views, double weight, double* value, Vec3* gradient) override {
    const auto [own_value, own_gradient] = call(views.x, nullptr);
    const double added = weight * own_value;
    const Vec3* own = own_gradient.data();
    const Array<double> all_zero(backend_, 1);
    const double* zero = all_zero.data();
    sum_into(backend_, all_zero.data(), count_, [=] FLO_KERNEL(Index i) {
      gradient[i] += weight * own[i];
      return 0 * (own[i].x + own[i].y + own[i].z + added);
    });
    backend_.for_each(1, [=] FLO_KERNEL(Index) { *value += added + *zero; });
  }

  void stiffen(const Views& views, double weight, Stiffness& stiffness) override {
    FunctionStiffness given;
    const Array<Vec3> gradient = call(views.x, &given).second;
    if (given.vertices.rows == 0 && given.pairs.empty())
      return estimate(views, gradient.data(), weight, stiffness);
    const double factor = weight * mesh_.caller.frame.scale * mesh_.caller.frame.scale;
    add_pairs(given, factor, stiffness.pairs);
    if (given.vertices.rows == 0) return;
    if (given.vertices.rows != std::ptrdiff_t{3} * mesh_.caller.vertex_count)
      throw InputError("the stiffness needs a 3 x 3 block for each of the " +
                       std::to_string(mesh_.caller.vertex_count) + " vertices");
    const Array<Vec3> blocks = import_rows<Vec3>(backend_, given.vertices);
    Symmetric3* springs = stiffness.springs.data();
    for (int axis = 0; axis < 3; ++axis) {
      const Array<Vec3> gathered = rows_.gathered(blocks.data() + axis, factor, /*is_force=*/true, 3);
      const Vec3* own = gathered.data();
      const auto zero = sum<double>(backend_, count_, [=] FLO_KERNEL(Index i) {
        springs[i][axis] += own[i];
        return 0 * (own[i].x + own[i].y + own[i].z);
      });
      if (zero != 0) throw InputError("the stiffness is not finite");
    }
  }

  /// Shifts of the whole surface give each vertex its springs. Rough probes tell whether those are its own,
  /// or come from a term such as the centre's, and what is left over counts as tension and shear.
  void estimate(const Views views, const Vec3* gradient, double weight, Stiffness& stiffness) {
    const double shift = 0.01 * std::sqrt(mesh_.rest_area() / count_);
    const Array<Vec3> all_moved(backend_, count_);
    const Array<Symmetric3> all_blocks(backend_, count_);
    Vec3* moved = all_moved.data();
    Symmetric3* blocks = all_blocks.data();
    for (int axis = 0; axis < 3; ++axis) {
      backend_.for_each(count_,
                        [=] FLO_KERNEL(Index i) { moved[i] = views.x[i] + shift * unit_vector(axis); });
      const Array<Vec3> changed = call(moved, nullptr).second;
      const Vec3* after = changed.data();
      backend_.for_each(count_, [=] FLO_KERNEL(Index i) {
        blocks[i][axis] = finite_part((weight / shift) * (after[i] - gradient[i]));
      });
    }
    // The work of each probe: in truth, against the springs, and against a tension of 1.
    const Rows laplacian = mesh_.surface.laplacian();
    Triple<Sums<3>> work{};
    for (int kind = 0; kind < 2; ++kind) {
      const RoughProbe probe{views, kind == 0};
      backend_.for_each(count_, [=] FLO_KERNEL(Index i) { moved[i] = views.x[i] + probe.at(i); });
      const Array<Vec3> changed = call(moved, nullptr).second;
      const Vec3* after = changed.data();
      work[kind] = sum<Sums<3>>(backend_, count_, [=] FLO_KERNEL(Index i) {
        const Vec3 u = moved[i] - views.x[i];
        const Vec3 pull = u.x * blocks[i][0] + u.y * blocks[i][1] + u.z * blocks[i][2];
        return Sums<3>{{finite_part(weight * dot(after[i] - gradient[i], u)), positive_part(dot(pull, u)),
                        dot(u, laplacian_at(laplacian, moved, i) - laplacian_at(laplacian, views.x, i))}};
      });
    }
    const Sums<3> both = work[0] + work[1];
    const double own_share = both[1] > positive_part(both[0]) ? positive_part(both[0]) / both[1] : 1;
    const auto left_over = [&](const Sums<3>& own) {
      return own[2] > 0 ? positive_part(own[0] - own[1]) / own[2] : 0;
    };
    const double tension = left_over(work[0]);
    const double shear = left_over(work[1]);
    Symmetric3* springs = stiffness.springs.data();
    FaceStiffness* faces = stiffness.faces.data();
    backend_.for_each(count_, [=] FLO_KERNEL(Index i) {
      for (int axis = 0; axis < 3; ++axis) springs[i][axis] += own_share * blocks[i][axis];
    });
    backend_.for_each(mesh_.surface.face_count, [=] FLO_KERNEL(Index f) {
      faces[f].add(shear * views.facets[f].area, tension * views.facets[f].area, 0);
    });
  }

 private:
  /// The value, and the gradient in the surface's numbers and frame.
  std::pair<double, Array<Vec3>> call(const Vec3* x, FunctionStiffness* stiffness) {
    const Index count = mesh_.caller.vertex_count;
    const int device = function_.cuda_device;
    const Array<Vec3> positions = rows_.positions_of(x);
    const Array<Vec3> gradient = zeros<Vec3>(backend_, count);
    const bool is_relayed = !backend_.reaches(device);
    const std::vector<Vec3> given = is_relayed ? downloaded(backend_, positions) : std::vector<Vec3>();
    std::vector<Vec3> found(given.size(), Vec3{});
    backend_.wait();
    // The function may use flo itself, which must not heed this job's interrupt.
    const InterruptScope uninterrupted(nullptr);
    const double value =
        function_.evaluate({{&(is_relayed ? given.data() : positions.data())->x, count, 3, 1, device},
                            {&(is_relayed ? found.data() : gradient.data())->x, count, 3, 1, device},
                            stiffness,
                            triangles_});
    backend_.upload(gradient.data(), found.data(), found.size() * sizeof(Vec3));
    return {value, rows_.gathered(gradient.data(), mesh_.caller.frame.scale, /*is_force=*/true)};
  }

  void add_pairs(const FunctionStiffness& given, double factor, std::vector<PairStiffness>& pairs) const {
    if (given.between.size() != given.pairs.size())
      throw InputError("the stiffness needs a 3 x 3 block for each of the " +
                       std::to_string(given.pairs.size()) + " pairs");
    if (given.pairs.empty()) return;
    const std::vector<Index> own = downloaded(backend_, rows_.own());
    for (std::size_t p = 0; p < given.pairs.size(); ++p) {
      for (const Index vertex : given.pairs[p]) check_vertex(vertex, own.size(), "the stiffness names");
      PairStiffness pair{own[given.pairs[p][0]], own[given.pairs[p][1]], {}};
      for (int k = 0; k < 9; ++k) {
        if (!std::isfinite(given.between[p][k]))
          throw InputError("the stiffness of pair " + std::to_string(p) + " is not finite");
        pair.block[k / 3] += (factor * given.between[p][k]) * unit_vector(k % 3);
      }
      if (pair.first != none && pair.second != none && pair.first != pair.second) pairs.push_back(pair);
    }
  }

  Backend& backend_;
  const Discretization& mesh_;
  const CallerRows<Backend>& rows_;
  View<const Index> triangles_;
  terms::Function function_;
  Index count_;
};

}  // namespace flo::detail
