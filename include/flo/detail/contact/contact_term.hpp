// The term behind flo::terms::Contact.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "flo/detail/contact/barrier.hpp"
#include "flo/detail/contact/pair_search.hpp"
#include "flo/detail/descent/energy.hpp"
#include "flo/detail/proximity/known_crossings.hpp"
#include "flo/types/errors.hpp"

namespace flo::detail {

/// Sets each reach to its share of the mean height of the faces around, unless it is within `leeway` times
/// that. Returns whether any has changed.
template <class Backend>
bool fit_reaches(Backend& backend, const Surface& surface, const Vec3* x, double leeway, float* reaches) {
  // With less, the gap would show the mesh's facets. With more, neighbours would repel each other.
  constexpr double reach_per_height = 0.3;
  const Rings rings = surface.rings();
  return sum<Index>(backend, surface.vertex_count, [=] FLO_KERNEL(Index i) {
           double areas = 0;
           double lengths = 1e-30;
           for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k) {
             if (rings.left[k] == none) continue;
             const Edges edges = edges_of(x, rings.faces[rings.left[k] / 3]);
             const Triple<double> squared = squared_lengths(edges);
             areas += norm(area_vector(edges));
             lengths += std::sqrt(greater(squared[0], greater(squared[1], squared[2])));
           }
           const double wanted = greater(reach_per_height * 2 * areas / lengths, 1e-30);
           if (leeway > 1 && reaches[i] < leeway * wanted && wanted < leeway * reaches[i]) return 0;
           reaches[i] = static_cast<float>(wanted);
           return 1;
         }) > 0;
}

/// What a search would have to cover.
struct MoveSize {
  /// The longest move, and the farthest from the last search's end, in reaches and squared.
  double longest;
  double farthest;
  Index turned_faces;

  FLO_HD friend MoveSize operator+(const MoveSize& a, const MoveSize& b) {
    return {greater(a.longest, b.longest), greater(a.farthest, b.farthest), a.turned_faces + b.turned_faces};
  }
};

/// A pair's stiffness, as a spring between the vertices that bear most of it.
FLO_HD inline PairStiffness spring_of(const ContactPair& pair, const Vec3* x) {
  // The metric lasts for several steps, so it is made for pairs that have come this much of their reach
  // closer.
  constexpr double foresight = 0.1;
  const Gap gap = pair.gap(pair.points(x));
  const double distance = norm(gap.vector);
  const double s = distance / pair.reach;
  if (!(s > 0 && s < 1 + foresight)) return {none, none, {}};
  int first = 0;
  int second = 3;
  for (int k = 0; k < 4; ++k) {
    if (gap.weights[k] > gap.weights[first]) first = k;
    if (gap.weights[k] < gap.weights[second]) second = k;
  }
  const double stiffness = Barrier(s / (1 + foresight)).curvature / (double{pair.reach} * pair.reach);
  const Vec3 n = gap.vector / distance;
  return {lesser(pair.vertices[first], pair.vertices[second]),
          greater(pair.vertices[first], pair.vertices[second]),
          {{stiffness * n.x * n, stiffness * n.y * n, stiffness * n.z * n}}};
}

template <class Backend>
class ContactTerm final : public SeparateTerm {
 public:
  /// The mesh must outlive this. It costs nothing until it is used.
  ContactTerm(Backend& backend, const Discretization& mesh) : backend_(backend), mesh_(mesh) {}

  [[nodiscard]] bool has_springs() const override { return false; }
  [[nodiscard]] bool is_changeable() const override { return has_contact_ || !exempt_.empty(); }
  double take_jump() override { return std::exchange(jump_, 0); }

  /// The crossings at x are let be.
  void start_at(const Vec3* x) override {
    const Surface& surface = mesh_.surface;
    if (reaches_.empty()) {
      localities_ = find_localities(backend_, mesh_);
      for (Array<float>* reaches : {&reaches_, &rest_reaches_})
        *reaches = zeros<float>(backend_, surface.vertex_count);
      fit_reaches(backend_, surface, surface.rest.data(), 1, rest_reaches_.data());
      cones_ = Array<Cone>(backend_, surface.face_count);
      searched_ = Array<Vec3>(backend_, surface.vertex_count);
    }
    fit_reaches(backend_, surface, x, 1, reaches_.data());
    exempt_crossings(x);
    searches_ = 0;
    skin_ = none;
    covered_ = nullptr;
  }

  double free_share(const Vec3* from, const Vec3* to) override {
    covered_ = nullptr;
    if (!cover(from, to, /*notes_jump=*/true)) return share_of_wild_step;
    const double share = free_share_of_list(from, to);
    covered_ = share == 1 ? to : nullptr;
    return share;
  }

  /// Whether a long move is free, which is found piece by piece if it comes near too much at once.
  bool allows(const Vec3* from, const Vec3* to, int halvings = 3) {
    if (cover(from, to, /*notes_jump=*/false)) return free_share_of_list(from, to) == 1;
    // Needles are near many others even at rest, and what is too much is judged by that.
    if (skin_ == none) return cover(from, from, /*notes_jump=*/false) && allows(from, to, halvings);
    const Array<Vec3> all_middles(backend_, searched_.size());
    Vec3* middles = all_middles.data();
    backend_.for_each(mesh_.surface.vertex_count,
                      [=] FLO_KERNEL(Index i) { middles[i] = 0.5 * (from[i] + to[i]); });
    return halvings > 0 && allows(from, middles, halvings - 1) && allows(middles, to, halvings - 1);
  }

  void add(const Views& views, double weight, double* value, Vec3* gradient) override {
    if (std::exchange(covered_, nullptr) != views.x) cover(views.x, views.x, /*notes_jump=*/false);
    if (pairs_.empty()) return;
    const Vec3* x = views.x;
    const ContactPair* pairs = pairs_.data();
    const Array<Index> all_near =
        those_where(backend_, pair_count(), [=] FLO_KERNEL(Index k) { return !pairs[k].is_out_of_reach(x); });
    if (all_near.empty()) return;
    const Index* near = all_near.data();
    const auto count = static_cast<Index>(all_near.size());
    const Array<double> own(backend_, 1);
    const Array<Four<Vec3>> all_parts(backend_, count);
    Four<Vec3>* parts = all_parts.data();
    double* total = own.data();
    sum_into(backend_, total, count,
             [=] FLO_KERNEL(Index k) { return repulsion(pairs[near[k]], x, parts[k]); });
    const Buckets by_vertex =
        group_by(backend_, 4 * count, mesh_.surface.vertex_count,
                 [=] FLO_KERNEL(Index end) { return pairs[near[end / 4]].vertices[end % 4]; });
    const Index* offsets = by_vertex.offsets.data();
    const Index* ends = by_vertex.items.data();
    const double factor = weight * firmness_;
    backend_.for_each(mesh_.surface.vertex_count, [=] FLO_KERNEL(Index i) {
      if (i == 0) *value += factor * *total;
      for (Index k = offsets[i]; k < offsets[i + 1]; ++k)
        gradient[i] += factor * parts[ends[k] / 4][ends[k] % 4];
    });
  }

  /// Follows the sizes of the faces, the crossings that are let be, and the forces that press on the barrier.
  bool refresh(const Vec3* x) override {
    cover(x, x, /*notes_jump=*/true);
    const double before = energy_at(x);
    const bool has_grown = fit_reaches(backend_, mesh_.surface, x, reach_leeway, reaches_.data());
    const bool has_slid = !exempt_.empty();
    if (has_slid) exempt_crossings(x);
    if (has_grown || has_slid) search(x, x, 0, most_search_work);
    const ContactPair* pairs = pairs_.data();
    const auto of_pair = [=] FLO_KERNEL(Index k) {
      return norm(pairs[k].gap(pairs[k].points(x)).vector) / greater(pairs[k].reach, 1e-30F);
    };
    const double narrowest = pairs_.empty() ? 1 : reduce(backend_, pair_count(), 1.0, of_pair, Least{});
    if (narrowest < lesser(squeezed, std::exchange(narrowest_, narrowest)))
      firmness_ = lesser(4 * firmness_, most_firmness);
    has_contact_ = narrowest < 1;
    const double after = energy_at(x);
    jump_ += after - before;
    return after != before;
  }

  void stiffen(const Views& views, double weight, Stiffness& stiffness) override {
    const Vec3* x = views.x;
    cover(x, x, /*notes_jump=*/true);
    if (pairs_.empty()) return;
    const ContactPair* pairs = pairs_.data();
    const Array<Index> all_near = those_where(
        backend_, pair_count(), [=] FLO_KERNEL(Index k) { return spring_of(pairs[k], x).first != none; });
    const Array<PairStiffness> all_springs(backend_, all_near.size());
    const Index* near = all_near.data();
    PairStiffness* springs = all_springs.data();
    backend_.for_each(static_cast<Index>(all_near.size()),
                      [=] FLO_KERNEL(Index k) { springs[k] = spring_of(pairs[near[k]], x); });
    std::map<std::pair<Index, Index>, Symmetric3> blocks;
    for (const PairStiffness& spring : downloaded(backend_, all_springs)) {
      Symmetric3& block = blocks[{spring.first, spring.second}];
      for (int k = 0; k < 3; ++k) block[k] += weight * firmness_ * spring.block[k];
    }
    for (const auto& [ends, block] : blocks) stiffness.pairs.push_back({ends.first, ends.second, block});
  }

  // nvcc takes no kernel in a private function.

  /// Makes the list of pairs hold all that matter on this move. Returns false if it is a long one that
  /// comes near too much, which a shorter one would not.
  bool cover(const Vec3* from, const Vec3* to, bool notes_jump) {
    if (reaches_.empty()) start_at(from);
    const Index vertex_count = mesh_.surface.vertex_count;
    const Index face_count = skin_ > 0 ? mesh_.surface.face_count : 0;
    const Face* faces = mesh_.surface.connectivity.faces.data();
    const Vec3* searched = skin_ == none ? from : searched_.data();
    const float* reaches = reaches_.data();
    const Cone* cones = cones_.data();
    const auto size = sum<MoveSize>(backend_, greater(vertex_count, face_count), [=] FLO_KERNEL(Index i) {
      MoveSize own{0, 0, 0};
      if (i < vertex_count) {
        const double scale = 1 / (double{reaches[i]} * reaches[i]);
        const auto squared = [&](Vec3 v) { return scale * dot(v, v); };
        own = {squared(to[i] - from[i]),
               greater(squared(from[i] - searched[i]), squared(to[i] - searched[i])), 0};
      }
      if (i < face_count && cones[i].cosine > 0 &&
          least_squared_cosine_on_way(cones[i].axis, edges_of(from, faces[i]), edges_of(to, faces[i])) <
              cones[i].cosine * cones[i].cosine)
        own.turned_faces = 1;
      return own;
    });
    if (skin_ != none && size.farthest <= skin_ * skin_ && size.turned_faces == 0) return true;
    notes_jump = notes_jump && skin_ != none;
    const double before = notes_jump ? energy_at(from) : 0;
    const double usual_work = wild_work_per_face * mesh_.surface.face_count + wild_growth * tally_.work;
    const auto most_work =
        static_cast<Index>(size.longest > 4 ? lesser(usual_work, 0.5 * most_search_work) : most_search_work);
    // After a long step a skin would be left at once, but it costs nothing while no faces come near.
    const bool has_skin = tally_.work == 0 || size.longest < 0.25 * next_skin_ * next_skin_;
    if (!search(from, to, has_skin ? next_skin_ : 0, most_work)) {
      if (has_skin) next_skin_ = thinnest_skin;
      return false;
    }
    const double work_per_face = tally_.work / static_cast<double>(mesh_.surface.face_count);
    if (has_skin)
      next_skin_ = std::clamp(next_skin_ * (tally_.work == 0      ? 2
                                            : work_per_face < 0.2 ? 1
                                                                  : 0.5),
                              thinnest_skin, thickest_skin);
    if (notes_jump) jump_ += energy_at(from) - before;
    return true;
  }

  double free_share_of_list(const Vec3* from, const Vec3* to) const {
    const ContactPair* pairs = pairs_.data();
    const auto of_pair = [=] FLO_KERNEL(Index k) {
      const ContactPair& pair = pairs[k];
      if (pair.is_out_of_reach(from) && pair.is_out_of_reach(to)) return 1.0;
      const double distance = norm(pair.gap(pair.points(from)).vector);
      return pair.share_until(pair.points(from), pair.points(to),
                              least_gap_left * lesser<double>(distance, pair.reach));
    };
    return pairs_.empty() ? 1 : reduce(backend_, pair_count(), 1.0, of_pair, Least{});
  }

  [[nodiscard]] double energy_at(const Vec3* x) const {
    const ContactPair* pairs = pairs_.data();
    const auto of_pair = [=] FLO_KERNEL(Index k) {
      Four<Vec3> unused;
      return pairs[k].is_out_of_reach(x) ? 0 : repulsion(pairs[k], x, unused);
    };
    return pairs_.empty() ? 0 : firmness_ * sum<double>(backend_, pair_count(), of_pair);
  }

 private:
  /// A step may close a gap to this share of what it was, or of the reach.
  static constexpr double least_gap_left = 0.1;
  /// A reach follows the faces' size once that has changed by this factor. Each change unsettles the descent.
  static constexpr double reach_leeway = 1.4;
  /// The barrier's weight beside that of bending. A firmer one is harder to descend on. It grows while some
  /// gap is under `squeezed` of its reach, and still narrowing.
  static constexpr double first_firmness = 1e-3;
  static constexpr double most_firmness = 1e9;
  static constexpr double squeezed = 0.1;
  /// In reaches. A thick skin lasts longer, but holds many more pairs once there are any.
  static constexpr double thickest_skin = 8;
  static constexpr double thinnest_skin = 0.25;
  /// A step of over two reaches is wild if it brings more faces near each other than this many for each face,
  /// plus this multiple of the last step's. Searching it would take long, and it would be cut short anyway.
  static constexpr double wild_work_per_face = 8;
  static constexpr double wild_growth = 3;
  static constexpr double share_of_wild_step = 0.3;
  /// Refitted bounds loosen as the surface moves.
  static constexpr int searches_per_tree = 32;

  /// Small leaves are fitted sooner, as long as the back end has threads to spare.
  [[nodiscard]] Index leaf_size() const {
    return mesh_.surface.face_count < 2 * Backend::busy_items ? 4 : Tree::largest_leaf;
  }

  [[nodiscard]] Index pair_count() const { return static_cast<Index>(pairs_.size()); }

  bool search(const Vec3* from, const Vec3* to, double skin, Index most_work) {
    const Surface& surface = mesh_.surface;
    // The list stays as it is unless this succeeds, but the cones do not.
    skin_ = lesser(skin_, 0.0);
    if (searches_++ % searches_per_tree == 0)
      tree_ =
          build_tree(backend_, from, {surface.connectivity.faces.data(), surface.face_count}, leaf_size());
    const PairSearch own{tree_.view(),
                         mesh_.views<double>(to, nullptr),
                         surface.rest.data(),
                         from,
                         to,
                         {reaches_.data(), rest_reaches_.data(), exempt_.data(), mesh_.ties.marks.data()},
                         skin,
                         localities_.data(),
                         cones_.data()};
    std::optional<Array<ContactPair>> found = find_contact_pairs(backend_, tree_, own, most_work, tally_);
    if (!found && most_work == most_search_work)
      throw MemoryError("the surface is near itself in too many places to be kept apart");
    if (!found) return false;
    pairs_ = std::move(*found);
    backend_.copy(searched_.data(), to, searched_.size() * sizeof(Vec3));
    skin_ = skin;
    return true;
  }

  void exempt_crossings(const Vec3* x) {
    const Surface& surface = mesh_.surface;
    const Array<Crossing> crossings = find_intersections(
        backend_, x, surface.vertex_count, {surface.connectivity.faces.data(), surface.face_count});
    exempt_ = rings_around(backend_, surface.rings(), surface.vertex_count, crossings, sliding_rings);
  }

  Backend& backend_;
  const Discretization& mesh_;
  Array<Locality> localities_;
  Array<float> reaches_;
  Array<float> rest_reaches_;
  Array<std::uint8_t> exempt_;
  FaceTree tree_;
  int searches_ = 0;
  /// Of the last search: where it ended, its cones, and its skin, which is `none` if it no longer holds.
  Array<Vec3> searched_;
  Array<Cone> cones_;
  double skin_ = none;
  double next_skin_ = thinnest_skin;
  Array<ContactPair> pairs_;
  SearchTally tally_{};
  /// The end of a move that was just found free, and so needs no second look.
  const Vec3* covered_ = nullptr;
  double firmness_ = first_firmness;
  double narrowest_ = 0;
  double jump_ = 0;
  bool has_contact_ = false;
};

}  // namespace flo::detail
