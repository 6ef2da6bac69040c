// Finds the faces of a mesh that touch or cross others.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>

#include "flo/detail/geometry/crossing.hpp"
#include "flo/detail/mesh/magnitude.hpp"
#include "flo/detail/proximity/slivers.hpp"

namespace flo::detail {

/// Which pairs of faces are looked for. By default they are all that cannot be proved apart.
struct Offence {
  /// Leaves out those that only touch, as FlatTriangle judges.
  bool must_cross = false;
  /// See Separation.
  double slack = 0;
  /// Leaves out a pair if both faces are marked. It may be null.
  const std::uint8_t* excused_faces = nullptr;
  /// Leaves out those whose bodies are one of these sorted pairs. Each vertex has its body's number.
  const Index* bodies = nullptr;
  const std::uint64_t* excused_bodies = nullptr;
  Index excused_count = 0;
  /// If it is not null, only faces with a marked vertex look for partners.
  const std::uint8_t* region = nullptr;

  FLO_HD static std::uint64_t pair_of(Index a, Index b) {
    return static_cast<std::uint64_t>(lesser(a, b)) << 32 | static_cast<std::uint64_t>(greater(a, b));
  }

  [[nodiscard]] FLO_HD bool excuses(const Tree& tree, Index rank, Index other) const {
    if (excused_faces != nullptr && excused_faces[tree.sources[rank]] != 0 &&
        excused_faces[tree.sources[other]] != 0)
      return true;
    if (excused_count == 0) return false;
    const std::uint64_t pair = pair_of(bodies[tree.faces[rank][0]], bodies[tree.faces[other][0]]);
    return excused_bodies[span_holding(excused_bodies, excused_count, pair)] == pair;
  }
};

/// Two faces, by their numbers in the mesh.
struct Crossing {
  Index face;
  Index other;
};

using FindOffenders = std::function<Array<Crossing>(const Vec3*)>;

/// Finds a partner for each suspect.
struct PartnerSearch {
  /// After so many faces, a search gives up and asks for sheaves.
  static constexpr int patience = 1000;

  PlacedFaces placed;
  Offence offence;
  const Patch* patches;
  /// Null at first.
  const Sheaf* sheaves;
  const Index* valences;
  const Index* suspects;
  Index* partners;
  Index* needs_sheaves;

  FLO_HD void operator()(Index k) const {
    if (sheaves == nullptr && atomic_load(needs_sheaves) != 0) return;
    const Tree& tree = placed.tree;
    const Index rank = suspects[k];
    const Index mesh = placed.mesh_of(rank);
    const Triple<Vec3> own = placed.corners(rank);
    const double margin = offence.slack * box_around(own).radius();
    const Box box = box_around(own).padded(margin);
    const Sheaf sheaf =
        sheaves == nullptr ? Sheaf{} : SheafFitter{placed, valences, offence.slack}.of_face(rank);
    const auto enter = [&](Index node) {
      return patches[node].box.meets(box) && placed.has_mesh(node, mesh) &&
             (sheaves == nullptr || sheaves[node].may_meet(sheaf, own, margin));
    };
    Index partner = none;
    Index tests = 0;
    const bool is_complete = tree.walk(enter, [&](Index other) {
      const Triple<Vec3> near = placed.corners(other);
      if (other == rank || !box_around(near).meets(box) || offence.excuses(tree, rank, other)) return true;
      if (Separation{offence.slack}.holds(tree.faces[rank], own, tree.faces[other], near) ||
          (offence.must_cross && !FlatTriangle(own).intersects(FlatTriangle(near))))
        return sheaves != nullptr || ++tests < patience;
      partner = other;
      return false;
    });
    partners[k] = partner;
    if (!is_complete && partner == none) atomic_store(needs_sheaves, 1);
  }
};

template <class Backend>
class CrossingSearch {
 public:
  /// The faces name three different vertices each. It suits any positions that are somewhat like x.
  CrossingSearch(Backend& backend, const Vec3* x, Index vertex_count, const FaceSet& set)
      : backend_(backend),
        tree_(build_tree(backend, x, set)),
        is_open_(find_open_vertices(backend, set, vertex_count)),
        meshes_(set.meshes) {
    const double size = greater(largest_coordinate(tree_.box.low), largest_coordinate(tree_.box.high));
    shrink_ = std::ldexp(1.0, -magnitude(size));
  }

  [[nodiscard]] const FaceTree& tree() const { return tree_; }
  [[nodiscard]] PlacedFaces placed(const Vec3* x) const {
    return {tree_.view(), x, shrink_, is_open_.data(), meshes_};
  }

  /// Each face that offends at the positions x, with one of its partners.
  [[nodiscard]] Array<Crossing> find(const Vec3* x, const Offence& offence = {}) const {
    const Array<Patch> patches = fit_bounds<Patch>(backend_, tree_, placed(x));
    const Array<Index> all_suspects =
        find_suspects(backend_, tree_, placed(x), patches.data(), offence.region);
    const auto count = static_cast<Index>(all_suspects.size());
    if (count == 0) return {};
    const Array<Index> all_partners = zeros<Index>(backend_, count + 1);
    const Index* suspects = all_suspects.data();
    Index* partners = all_partners.data();
    PartnerSearch search{placed(x), offence,  patches.data(), nullptr,
                         nullptr,   suspects, partners,       partners + count};
    backend_.for_each_search(count, search);
    if (fetch(backend_, search.needs_sheaves) != 0) {
      const Array<Index> valences = count_valences(backend_, tree_, static_cast<Index>(is_open_.size()));
      const Array<Sheaf> sheaves =
          fit_bounds<Sheaf>(backend_, tree_, SheafFitter{placed(x), valences.data(), offence.slack});
      search.sheaves = sheaves.data();
      search.valences = valences.data();
      backend_.for_each_search(count, search);
    }
    const Array<Index> all_found =
        those_where(backend_, count, [=] FLO_KERNEL(Index k) { return partners[k] != none; });
    Array<Crossing> result(backend_, all_found.size());
    Crossing* crossings = result.data();
    const Index* found = all_found.data();
    const Index* sources = tree_.sources.data();
    backend_.for_each(static_cast<Index>(result.size()), [=] FLO_KERNEL(Index k) {
      crossings[k] = {sources[suspects[found[k]]], sources[partners[found[k]]]};
    });
    return result;
  }

 private:
  Backend& backend_;
  FaceTree tree_;
  Array<Index> is_open_;
  const Index* meshes_;
  double shrink_ = 1;
};

/// The faces that `self_intersections` counts.
template <class Backend>
Array<Crossing> find_intersections(Backend& backend, const Vec3* x, Index vertex_count, const FaceSet& set) {
  if (set.count == 0) return {};
  return CrossingSearch<Backend>(backend, x, vertex_count, set).find(x, {/*must_cross=*/true});
}

}  // namespace flo::detail
