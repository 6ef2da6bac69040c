// Carries a problem's terms and constraints to a new mesh.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "flo/detail/problem/problem_engine.hpp"
#include "flo/detail/remesh/carry.hpp"

namespace flo::detail {

inline double area_of(const HostMesh& mesh) {
  const std::vector<double> areas = vertex_areas(mesh.positions, mesh.faces);
  return std::accumulate(areas.begin(), areas.end(), 0.0);
}

/// Calls visit(term) for the terms, and for those whose value is held.
template <class AnyStatement, class Visit>
void for_each_term(AnyStatement& statement, const Visit& visit) {
  for (auto& own : statement.terms) std::visit(visit, own.term);
  for (auto& constraint : statement.constraints) {
    if (auto* held = std::get_if<constraints::Value>(&constraint)) std::visit(visit, held->term);
  }
}

template <class Own, class... Kinds>
inline constexpr bool is_any_of = (std::is_same_v<std::decay_t<Own>, Kinds> || ...);

/// The vertices that must come through: the held ones, and those with a spring. Throws OptionError for a term
/// that cannot be carried.
inline std::vector<Index> vertices_to_keep(const Statement& statement) {
  std::vector<Index> kept = statement.held;
  for_each_term(statement, [&](const auto& term) {
    if constexpr (is_any_of<decltype(term), terms::Distortion, terms::HingeBending, terms::AreaChange>)
      throw OptionError("the term '" + std::string(term.name) +
                        "' measures from the input's triangles, so they cannot be remeshed");
    if constexpr (is_any_of<decltype(term), terms::Springs>) {
      for (const Target& place : term.places) kept.push_back(place.vertex);
    }
  });
  return kept;
}

inline bool is_guard(const Term& term) {
  return std::visit(
      [](const auto& own) {
        return is_any_of<decltype(own), terms::Folds, terms::Sliding, terms::Stretching, terms::Contact>;
      },
      term);
}

inline void state_on(FixedProblem& problem, const Statement& statement) {
  for (const WeightedTerm& own : statement.terms)
    problem.add(own.term, own.weight, is_guard(own.term) ? "" : own.name);
  for (const Constraint& constraint : statement.constraints) problem.hold(constraint);
}

class Restater {
 public:
  /// The statement and `made` must outlive this. `material` is the old mesh, in the shape whose areas the
  /// values of its fields are to have.
  Restater(const Statement& old, const HostMesh& material, const HostMesh& mesh, const NewMesh& made)
      : old_(old),
        made_(made),
        old_areas_(vertex_areas(material.positions, material.faces)),
        areas_(vertex_areas(mesh.positions, mesh.faces)),
        members_(old.components.size()),
        old_members_(old.components.size()) {
    for (Index i = 0; i < static_cast<Index>(areas_.size()); ++i) {
      const Index part = old.component_of[old.mesh.faces[made.of_vertices[i].triangle][0]];
      if (part != none) members_[part].push_back(i);
    }
    for (Index i = 0; i < static_cast<Index>(old_areas_.size()); ++i) {
      if (old.component_of[i] != none) old_members_[old.component_of[i]].push_back(i);
    }
  }

  /// Only the terms, the constraints and the pins are set.
  [[nodiscard]] Statement restated() const {
    Statement all{{}, old_.terms, old_.constraints, {}, {}, {}, {}};
    for_each_term(all, [&](auto& term) { carry(term); });
    for (Constraint& constraint : all.constraints) std::visit([&](auto& own) { carry(own); }, constraint);
    for (const Index pin : old_.pins) all.pins.push_back(made_.kept[pin]);
    // Its unit of length is that of the rest shape.
    double rest_area = 0;
    for (const Component& component : old_.components) rest_area += component.area;
    const double growth = std::accumulate(areas_.begin(), areas_.end(), 0.0) / rest_area;
    for (WeightedTerm& own : all.terms) {
      auto* difference = std::get_if<terms::AreaDifference>(&own.term);
      if (difference == nullptr) continue;
      difference->preferred /= std::sqrt(growth);
      own.weight *= growth;
    }
    return all;
  }

  /// A new vertex in the component of an old one.
  [[nodiscard]] Index beside(Index vertex) const { return members_[old_.component_of[vertex]].front(); }

 private:
  template <class Own>
  void carry([[maybe_unused]] Own& own) const {
    if constexpr (is_any_of<Own, terms::Helfrich>) carry_field(own.curvature), carry_field(own.stiffness);
    if constexpr (is_any_of<Own, terms::Tension>) carry_field(own.tension);
    if constexpr (is_any_of<Own, terms::LineTension, constraints::DomainArea>) carry_field(own.domain);
    if constexpr (is_any_of<Own, terms::Pressure, constraints::Area, constraints::Volume,
                            constraints::DomainArea>) {
      if (own.component) own.component = beside(*own.component);
    }
    if constexpr (is_any_of<Own, terms::Springs>) {
      for (Target& place : own.places) place.vertex = made_.kept[place.vertex];
    }
    if constexpr (is_any_of<Own, terms::Elements>) {
      if (own.data_columns > 0) own.data = interpolated(own.data, own.data_columns);
    }
  }

  [[nodiscard]] std::vector<double> interpolated(const std::vector<double>& values, int columns) const {
    return remeshing::carried({Element::vertex, "", values, columns}, old_.mesh.faces, made_).values;
  }

  /// Those of the old vertices, by rank. If the whole area has changed, that was the background's doing.
  [[nodiscard]] std::vector<double> shares_of(const std::vector<double>& values,
                                              const std::vector<Index>& ranked, double old_area,
                                              double area) const {
    const double usual = values[ranked[ranked.size() / 2]];
    const double spread = 0.01 * (values[ranked.back()] - values[ranked.front()]);
    const auto is_usual = [&](Index i) { return std::abs(values[i] - usual) <= spread; };
    double background = 0;
    for (const Index i : ranked) background += is_usual(i) ? old_areas_[i] : 0;
    const bool has_background = lesser(background, background + area - old_area) > 0.2 * old_area;
    std::vector<double> shares;
    shares.reserve(ranked.size());
    for (const Index i : ranked)
      shares.push_back(!has_background
                           ? old_areas_[i] / old_area
                           : (is_usual(i) ? 1 + (area - old_area) / background : 1) * old_areas_[i] / area);
    return shares;
  }

  /// Interpolating again and again would blur a domain, but a membrane does not mix. So the values are then
  /// dealt out again by rank, which gives each its share of the area back.
  void carry_field(PerVertex& field) const {
    if (field.values.size() == 1) return;
    std::vector<double> values = interpolated(field.values, 1);
    const auto by_rank = [](std::vector<Index> members, const std::vector<double>& by,
                            const std::vector<double>& areas) {
      std::stable_sort(members.begin(), members.end(), [&](Index a, Index b) { return by[a] < by[b]; });
      double total = 0;
      for (const Index i : members) total += areas[i];
      return std::pair(members, total);
    };
    for (std::size_t part = 0; part < members_.size(); ++part) {
      const auto [givers, given_area] = by_rank(old_members_[part], field.values, old_areas_);
      const auto [takers, taken_area] = by_rank(members_[part], values, areas_);
      const std::vector<double> shares = shares_of(field.values, givers, given_area, taken_area);
      std::size_t giver = 0;
      double left = shares[0];
      for (const Index i : takers) {
        const double share = areas_[i] / taken_area;
        values[i] = field.values[givers[giver]];
        // Each step up in value counts for the part of the share that lies beyond it.
        for (double beyond = share - left; beyond > 0 && giver + 1 < givers.size(); beyond = share - left) {
          ++giver;
          values[i] += beyond / share * (field.values[givers[giver]] - field.values[givers[giver - 1]]);
          left += shares[giver];
        }
        values[i] = std::min(values[i], field.values[givers[giver]]);
        left -= share;
      }
    }
    field.values = std::move(values);
  }

  const Statement& old_;
  const NewMesh& made_;
  std::vector<double> old_areas_;
  std::vector<double> areas_;
  /// The vertices of each component.
  std::vector<std::vector<Index>> members_;
  std::vector<std::vector<Index>> old_members_;
};

}  // namespace flo::detail
