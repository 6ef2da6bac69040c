// Applies local edits in rounds. Each candidate claims what it would change, with a priority that is random
// but repeats, and those that hold all their claims are applied together (Luby 1986). So the result does not
// depend on the number of threads.
#pragma once

#include <cstdint>
#include <utility>

#include "flo/detail/remesh/halfedges.hpp"

namespace flo::detail::remeshing {

/// Every stake is 0 between two rounds.
struct Claims {
  Index* stakes;

  /// Never 0, and different for each candidate.
  FLO_HD static std::uint32_t priority(Index candidate) { return scrambled(candidate + 1); }
  [[nodiscard]] FLO_HD std::uint32_t at(Index stake) const { return stakes[stake]; }
  FLO_HD void release(Index stake) const { atomic_store(stakes + stake, 0); }

  FLO_HD void claim(Index stake, std::uint32_t priority) const {
    for (Index seen = atomic_load(stakes + stake); static_cast<std::uint32_t>(seen) < priority;) {
      const Index expected = seen;
      seen = compare_and_swap(stakes + stake, expected, static_cast<Index>(priority));
      if (seen == expected) return;
    }
  }
};

enum Candidacy : std::uint8_t { unwanted, waiting, chosen, refused };

/// An edit has a Plan, whose `stakes` it claims, and these functions:
/// - plan(halfedge, plan) says whether it is wanted, and changes nothing.
/// - is_clear(plan, claims, priority) says whether no stronger claim is in its way.
/// - confirm(plan) may then still refuse it, or complete it. It changes nothing else.
/// - apply(plan) makes it, and `sequel(plan, k)` then names the `sequels` halfedges to try next.
/// Returns the number of edits.
template <class Backend, class Edit>
Index edit_in_rounds(Backend& backend, const Edit edit, Array<Index> candidates, Index stake_count,
                     int rounds) {
  if (candidates.empty()) return 0;
  using Plan = typename Edit::Plan;
  const Array<Index> stakes = zeros<Index>(backend, stake_count + 1);
  const Claims claims{stakes.data()};
  Index* total = stakes.data() + stake_count;
  for (int round = 0; round < rounds && !candidates.empty(); ++round) {
    const auto count = static_cast<Index>(candidates.size());
    const Array<Plan> all_plans(backend, count);
    const Array<std::uint8_t> all_states(backend, count);
    const Array<Index> all_places(backend, count + 1);
    const Index* candidate = candidates.data();
    Plan* plans = all_plans.data();
    std::uint8_t* states = all_states.data();
    Index* places = all_places.data();
    backend.for_each_search(count, [=] FLO_KERNEL(Index k) {
      states[k] = edit.plan(candidate[k], plans[k]) ? waiting : unwanted;
      if (states[k] == unwanted) return;
      for (const Index stake : plans[k].stakes) claims.claim(stake, Claims::priority(k));
    });
    backend.for_each(count, [=] FLO_KERNEL(Index k) {
      if (states[k] == waiting && edit.is_clear(plans[k], claims, Claims::priority(k)))
        states[k] = edit.confirm(plans[k]) ? chosen : refused;
      places[k] = states[k] == chosen ? Edit::sequels : states[k] == waiting ? 1 : 0;
    });
    Array<Index> later(backend, backend.counts_to_offsets(places, count));
    Index* next_candidate = later.data();
    backend.for_each_search(count, [=] FLO_KERNEL(Index k) {
      if (states[k] == unwanted) return;
      for (const Index stake : plans[k].stakes) claims.release(stake);
      if (states[k] == chosen) {
        edit.apply(plans[k]);
        atomic_increment(total);
      }
      for (Index place = places[k]; place < places[k + 1]; ++place)
        next_candidate[place] = states[k] == chosen ? edit.sequel(plans[k], place - places[k]) : candidate[k];
    });
    candidates = std::move(later);
  }
  return fetch(backend, total);
}

}  // namespace flo::detail::remeshing
