// The last word on a job's result: it leaves no crossing that the input lacked. See docs/contact.md.
// Parts that touch only at a point or along an edge come apart, and without welding they count as crossing.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "flo/detail/apart/retreat.hpp"
#include "flo/detail/apart/spacing.hpp"
#include "flo/detail/apart/tangles.hpp"
#include "flo/detail/apart/walls.hpp"
#include "flo/detail/engine/engine.hpp"
#include "flo/detail/engine/part_job.hpp"

namespace flo::detail {

template <class Backend>
class Keeper {
 public:
  /// The mesh's positions are still the input's. The mesh must outlive this.
  Keeper(Backend& backend, const LoadedMesh& mesh, const ListStarts& list, Apart way, Seams seams)
      : backend_(backend),
        mesh_(mesh),
        way_(way),
        in_input_{/*must_cross=*/seams == Seams::joined},
        input_(copied(backend, mesh.positions.data(), mesh.positions.size())),
        whole_(whole_of(backend, mesh, list)),
        wall_leaders_(uploaded(backend, mesh.wall_leaders)) {
    DisjointSets joined(whole_.body_count());
    if (!mesh.wall_leaders.empty()) {
      const std::vector<Index> body = downloaded(backend, whole_.bodies);
      for (std::size_t i = 0; i < body.size(); ++i) {
        if (mesh.wall_leaders[i] != none) joined.join(body[i], body[mesh.wall_leaders[i]]);
      }
      join_walls();
    }
    for (Index body = 0; body < whole_.body_count(); ++body) body_leaders_.push_back(joined.find(body));
  }

  [[nodiscard]] const Vec3* input() const { return input_.data(); }
  /// Whether the last result was changed in any way but by moving whole bodies.
  [[nodiscard]] bool has_reshaped() const { return !wall_leaders_.empty() || !held_back_.empty(); }
  /// Marks the vertices that were moved to undo a crossing. It may be null.
  [[nodiscard]] const std::uint8_t* held_back() const { return held_back_.data(); }

  /// Amends a result. `anchored` has a vertex of each body that must stay in its place. `settle` may be
  /// empty.
  void keep_apart(Vec3* x, const std::vector<Index>& anchored, const Settle& settle) {
    // Less makes more rounds, and more gives up more than is needed.
    constexpr double first_share = 0.05;
    constexpr int quick_smoothing = 3;
    held_back_ = {};
    excused_faces_ = {};
    crossings_near_ = 0;
    if (!wall_leaders_.empty()) tie_walls(backend_, untied_.rings(), wall_leaders_, input(), x);
    search_.emplace(backend_, x, whole_.vertex_count(), whole_.set());
    Array<Crossing> offenders = search_->find(x);
    if (way_ == Apart::as_bodies && whole_.body_count() > whole_.mesh_count &&
        space_bodies(x, anchored, !offenders.empty()))
      offenders = search_->find(x);
    is_clear_ = offenders.empty();
    if (is_clear_) return;
    const Array<Vec3> goals = copied(backend_, x, input_.size());
    const auto offenders_at = [&](const Vec3* at) { return search_->find(at, offence()); };
    const auto start_again = [&] { backend_.copy(x, goals.data(), goals.size() * sizeof(Vec3)); };
    const auto smooths_out = [&](const Array<Crossing>& left, int rounds) {
      if (!are_within_bodies(left)) return false;
      if (smooth_out(backend_, whole_.set(), whole_.vertex_count(), left, rounds, input(), x, offenders_at))
        return true;
      start_again();
      return false;
    };
    // A job that can settle is one that smooths anyway.
    if (settle && smooths_out(offenders, quick_smoothing)) return note_held_back(goals.data(), x);
    offenders = unexcused(offenders, x);
    if (offenders.empty() && !has_grown(x)) return;
    if (way_ == Apart::as_bodies && smooths_out(offenders, thorough_smoothing)) return note_held_back(x, x);
    retreat(backend_, rings(), whole_.vertex_count(), input(), x, first_share, offenders_at);
    if (has_grown(x)) {
      start_again();
      excuse_faces_near(search_->find(x), /*lets_slide=*/false);
      retreat(backend_, rings(), whole_.vertex_count(), input(), x, first_share, offenders_at);
    }
    if (settle) {
      if (crossings_near_ > 0) excuse_only(search_->find(x, {/*must_cross=*/true}));
      const Array<Vec3> clear = copied(backend_, x, input_.size());
      settle(
          {rings(), whole_.vertex_count(), whole_.set().count, input(), goals.data(), wall_leaders_.data()},
          x);
      retreat(backend_, rings(), whole_.vertex_count(), clear.data(), x, first_share, offenders_at);
    }
    note_held_back(goals.data(), x);
  }

  /// The same for a result that is clear as it is, but is about to be rounded. Returns how many faces cross
  /// even so, which they do if the input cannot be rounded either, or `none` if nothing had to change.
  Index keep_apart(Vec3* x, const Rounding& round) {
    // Rounding moves little, so little need be given up.
    constexpr double first_share = 1e-3;
    if (!search_) search_.emplace(backend_, x, whole_.vertex_count(), whole_.set());
    const auto rounded = [&](const Vec3* at) {
      const Array<Vec3> all = copied(backend_, at, input_.size());
      follow_copies(all.data());
      std::vector<Vec3> values = downloaded(backend_, all);
      round(values);
      return uploaded(backend_, values);
    };
    if (const Array<Vec3> stored = rounded(x);
        unexcused(search_->find(stored.data(), offence()), stored.data()).empty())
      return none;
    is_clear_ = false;
    const Array<Vec3> goals = copied(backend_, x, input_.size());
    retreat(backend_, rings(), whole_.vertex_count(), input(), x, first_share,
            [&](const Vec3* at) { return search_->find(rounded(at).data(), offence()); });
    note_held_back(goals.data(), x);
    Offence real = offence();
    real.must_cross = true;
    return static_cast<Index>(search_->find(rounded(x).data(), real).size());
  }

  [[nodiscard]] Index count_intersections(const Vec3* x) const {
    if (is_clear_) return 0;
    if (search_) return static_cast<Index>(search_->find(x, {/*must_cross=*/true}).size());
    return static_cast<Index>(find_intersections(backend_, x, whole_.vertex_count(), whole_.set()).size());
  }

  // nvcc takes no kernel in a private function.

  /// The faces then name one vertex for all its copies on walls, so that neighbours there are known as such.
  void join_walls() {
    untied_ =
        connect(backend_, copied(backend_, whole_.faces.data(), whole_.faces.size()), whole_.vertex_count());
    const Index* leaders = wall_leaders_.data();
    const Face* given = untied_.faces.data();
    Face* faces = whole_.faces.data();
    backend_.for_each(whole_.set().count, [=] FLO_KERNEL(Index f) {
      Face own = given[f];
      for (Index& vertex : own.item) vertex = leaders[vertex] == none ? vertex : leaders[vertex];
      if (own[0] != own[1] && own[1] != own[2] && own[2] != own[0]) faces[f] = own;
    });
  }

  void follow_copies(Vec3* x) const {
    const Index* leaders = wall_leaders_.data();
    backend_.for_each(static_cast<Index>(wall_leaders_.size()), [=] FLO_KERNEL(Index i) {
      if (leaders[i] != none && !coincide(x[i], x[leaders[i]])) x[i] = x[leaders[i]];
    });
    follow_leaders(backend_, mesh_.leaders, x);
  }

  void note_held_back(const Vec3* goals, Vec3* x) {
    if (held_back_.empty()) held_back_ = zeros<std::uint8_t>(backend_, input_.size());
    std::uint8_t* marks = held_back_.data();
    backend_.for_each(whole_.vertex_count(),
                      [=] FLO_KERNEL(Index i) { marks[i] |= coincide(x[i], goals[i]) ? 0 : 1; });
    follow_copies(x);
  }

  /// Excuses the faces near these that cross in the input, and perhaps those that such a crossing may slide
  /// to.
  void excuse_faces_near(const Array<Crossing>& offenders, bool lets_slide) {
    const Array<std::uint8_t> region =
        rings_around(backend_, rings(), whole_.vertex_count(), offenders, retreat_rings);
    Offence in_input = in_input_;
    in_input.region = region.data();
    const Array<Crossing> crossings = search_->find(input(), in_input);
    crossings_near_ = static_cast<Index>(crossings.size());
    excuse_only(crossings);
    if (!lets_slide || crossings.empty()) return;
    const Array<std::uint8_t> marks =
        rings_around(backend_, rings(), whole_.vertex_count(), crossings, sliding_rings / 2);
    const std::uint8_t* is_near = marks.data();
    const Face* faces = whole_.faces.data();
    std::uint8_t* excused = excused_faces_.data();
    backend_.for_each(whole_.set().count, [=] FLO_KERNEL(Index f) {
      excused[f] |= is_near[faces[f][0]] & is_near[faces[f][1]] & is_near[faces[f][2]];
    });
  }

  /// And the faces of walls, whose two sides may be split into triangles in different ways.
  void excuse_only(const Array<Crossing>& crossings) {
    excused_faces_ = zeros<std::uint8_t>(backend_, whole_.faces.size());
    std::uint8_t* excused = excused_faces_.data();
    const Crossing* found = crossings.data();
    backend_.for_each(static_cast<Index>(crossings.size()),
                      [=] FLO_KERNEL(Index k) { excused[found[k].face] = 1; });
    const Index* leaders = wall_leaders_.data();
    const Face* faces = whole_.faces.data();
    backend_.for_each(leaders == nullptr ? 0 : whole_.set().count, [=] FLO_KERNEL(Index f) {
      if (lesser(leaders[faces[f][0]], lesser(leaders[faces[f][1]], leaders[faces[f][2]])) != none)
        excused[f] = 1;
    });
  }

  std::set<std::uint64_t> pairs_of_bodies(const Array<Crossing>& crossings) const {
    const Array<std::uint64_t> all_pairs(backend_, crossings.size());
    const Crossing* found = crossings.data();
    const Face* faces = whole_.faces.data();
    const Index* bodies = whole_.bodies.data();
    std::uint64_t* pairs = all_pairs.data();
    backend_.for_each(static_cast<Index>(crossings.size()), [=] FLO_KERNEL(Index k) {
      pairs[k] = Offence::pair_of(bodies[faces[found[k].face][0]], bodies[faces[found[k].other][0]]);
    });
    const std::vector<std::uint64_t> all = downloaded(backend_, all_pairs);
    return {all.begin(), all.end()};
  }

  void shift_bodies(const Vec3* from, const std::vector<Vec3>& by, Vec3* x) const {
    const Array<Vec3> all_shifts = uploaded(backend_, by);
    const Array<Index> marks = zeros<Index>(backend_, input_.size());
    const Vec3* shifts = all_shifts.data();
    const Index* vertices = reinterpret_cast<const Index*>(whole_.faces.data());
    const Index* bodies = whole_.bodies.data();
    Index* is_used = marks.data();
    backend_.for_each(3 * whole_.set().count,
                      [=] FLO_KERNEL(Index corner) { atomic_store(is_used + vertices[corner], 1); });
    backend_.for_each(whole_.vertex_count(), [=] FLO_KERNEL(Index i) {
      if (is_used[i] != 0 && !coincide(shifts[bodies[i]], {})) x[i] = from[i] + shifts[bodies[i]];
    });
    follow_copies(x);
  }

 private:
  static std::pair<Index, Index> bodies_of(std::uint64_t pair) {
    return {static_cast<Index>(pair >> 32), static_cast<Index>(pair & 0xffffffffU)};
  }

  Rings rings() {
    if (connectivity_.faces.empty())
      connectivity_ = connect(backend_, copied(backend_, whole_.faces.data(), whole_.faces.size()),
                              whole_.vertex_count());
    return connectivity_.rings();
  }

  [[nodiscard]] Offence offence() const {
    return {false,
            0,
            excused_faces_.data(),
            whole_.bodies.data(),
            excused_bodies_.data(),
            static_cast<Index>(excused_bodies_.size())};
  }

  /// Whether crossings that were let slide have come to take in more faces than they had.
  [[nodiscard]] bool has_grown(const Vec3* x) const {
    return crossings_near_ > 0 && count_intersections(x) > crossings_near_;
  }

  [[nodiscard]] bool are_within_bodies(const Array<Crossing>& crossings) const {
    if (whole_.body_count() == 1) return true;
    const std::set<std::uint64_t> pairs = pairs_of_bodies(crossings);
    return std::all_of(pairs.begin(), pairs.end(),
                       [](std::uint64_t pair) { return bodies_of(pair).first == bodies_of(pair).second; });
  }

  /// What is left of the offenders at x, once the input has been examined.
  Array<Crossing> unexcused(const Array<Crossing>& offenders, const Vec3* x) {
    if (offenders.empty()) return {};
    if (way_ == Apart::in_place) {
      excuse_faces_near(offenders, /*lets_slide=*/true);
    } else {
      excuse_bodies();
      excuse_only({});
    }
    return search_->find(x, offence());
  }

  /// Bodies that cross in the input may go on doing so. Where one crosses itself, its job has followed the
  /// place.
  void excuse_bodies() {
    if (known_pairs_) return;
    std::set<std::uint64_t> excused;
    for (Offence unseen = in_input_;;) {
      const std::set<std::uint64_t> found = pairs_of_bodies(search_->find(input(), unseen));
      if (found.empty()) break;
      excused.insert(found.begin(), found.end());
      excused_bodies_ = uploaded(backend_, std::vector<std::uint64_t>(excused.begin(), excused.end()));
      unseen = offence();
      unseen.must_cross = in_input_.must_cross;
    }
    known_pairs_ = std::move(excused);
  }

  Spacing spacing_at(const std::vector<Vec3>& x, const std::vector<Index>& anchored) const {
    const std::vector<Index> body = downloaded(backend_, whole_.bodies);
    std::vector<Box> boxes(whole_.body_count(), empty_box());
    for (const Face& face : downloaded(backend_, untied_.faces.empty() ? whole_.faces : untied_.faces))
      boxes[body[face[0]]] = boxes[body[face[0]]] + box_around(corners_of(x.data(), face));
    std::vector<std::uint8_t> is_anchored(boxes.size());
    for (const Index vertex : anchored) is_anchored[body[vertex]] = 1;
    return {std::move(boxes), body_leaders_, std::move(is_anchored), first_enclosures_};
  }

  /// Returns whether it may have moved any.
  bool space_bodies(Vec3* x, const std::vector<Index>& anchored, bool has_offenders) {
    constexpr int most_rounds = 100;
    if (first_enclosures_.empty()) first_enclosures_ = enclosures(backend_, whole_, *search_, input());
    std::vector<Index> now = enclosures(backend_, whole_, *search_, x);
    if (now == first_enclosures_ && !has_offenders) return false;
    excuse_bodies();
    const Array<Vec3> unshifted = copied(backend_, x, input_.size());
    Spacing spacing = spacing_at(downloaded(backend_, unshifted), anchored);
    for (int round = 0; round < most_rounds; ++round) {
      std::set<std::uint64_t> conflicts = pairs_of_bodies(search_->find(x, offence()));
      for (Index body = 0; body < whole_.body_count(); ++body) {
        // If several bodies have changed, this names none of them, but then they cross each other too.
        const Index other = (now[body] ^ first_enclosures_[body]) - 1;
        if (other == none || other >= whole_.body_count()) continue;
        const bool was_inside = (first_enclosures_[body] ^ first_enclosures_[other]) == other + 1;
        if ((was_inside || spacing.may_enclose(other, body)) &&
            known_pairs_->count(Offence::pair_of(body, other)) == 0)
          conflicts.insert(Offence::pair_of(body, other));
      }
      for (const std::uint64_t pair : conflicts) spacing.part(bodies_of(pair).first, bodies_of(pair).second);
      const std::vector<Vec3> shifts = spacing.shifts();
      if (shifts.empty()) break;
      shift_bodies(unshifted.data(), shifts, x);
      search_.emplace(backend_, x, whole_.vertex_count(), whole_.set());
      now = enclosures(backend_, whole_, *search_, x);
    }
    return true;
  }

  Backend& backend_;
  const LoadedMesh& mesh_;
  Apart way_;
  /// What counts as a crossing of the input. Along seams that are left open, touching does.
  Offence in_input_;
  Array<Vec3> input_;
  WholeMesh whole_;
  Array<Index> wall_leaders_;
  /// Bodies that share a wall have one leader.
  std::vector<Index> body_leaders_;
  /// Before and after the walls are joined. Each is built only if it is needed.
  Connectivity untied_;
  Connectivity connectivity_;
  std::optional<CrossingSearch<Backend>> search_;
  Array<std::uint8_t> excused_faces_;
  /// How many faces cross in the input, near those that do in the result.
  Index crossings_near_ = 0;
  Array<std::uint64_t> excused_bodies_;
  /// The same pairs on the host, once they are known.
  std::optional<std::set<std::uint64_t>> known_pairs_;
  std::vector<Index> first_enclosures_;
  Array<std::uint8_t> held_back_;
  /// Whether the last result needed no excuse.
  bool is_clear_ = false;
};

}  // namespace flo::detail
