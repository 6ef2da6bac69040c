#pragma once

#include <algorithm>
#include <complex>
#include <cstddef>
#include <functional>
#include <iterator>
#include <queue>
#include <utility>
#include <vector>

#include "flo/detail/core/portable.hpp"

namespace flo::detail::spherical {

using Complex = std::complex<double>;

/// a conj(b), without the care for infinities that slows std::complex's product.
inline Complex times_conjugate(Complex a, Complex b) {
  return {a.real() * b.real() + a.imag() * b.imag(), a.imag() * b.real() - a.real() * b.imag()};
}

/// L D L^H of a small sparse Hermitian matrix that is positive definite, but whose entries span more than
/// double can hold. A pivot lost to rounding is raised, which only holds that unknown back.
class Cholesky {
 public:
  /// Each row's off-diagonal columns, in any order, as a symmetric pattern.
  explicit Cholesky(std::vector<std::vector<Index>> graph) : rank_(graph.size(), none), users_(graph.size()) {
    for (const Index v : eliminate_by_least_degree(graph)) {
      const auto first = static_cast<std::ptrdiff_t>(rows_.size());
      rows_.push_back(rank_[v]);
      for (const Index u : graph[v]) {
        rows_.push_back(rank_[u]);
        users_[rank_[u]].push_back(rank_[v]);
      }
      std::sort(rows_.begin() + first, rows_.end());
      starts_.push_back(static_cast<Index>(rows_.size()));
    }
    clear();
  }

  void clear() { values_.assign(rows_.size(), 0); }

  /// Give both (i, j) and (j, i); one of them is ignored.
  void add(Index i, Index j, Complex value) {
    if (rank_[i] < rank_[j]) return;
    const auto column = rows_.begin() + starts_[rank_[j]];
    values_[std::lower_bound(column, rows_.begin() + starts_[rank_[j] + 1], rank_[i]) - rows_.begin()] +=
        value;
  }

  void factor() {
    std::vector<Complex> column(size());
    std::vector<Index> cursor(starts_);
    for (Index j = 0; j < size(); ++j) {
      for (Index e = starts_[j]; e < starts_[j + 1]; ++e) column[rows_[e]] = values_[e];
      const double least = 1e-15 * column[j].real();
      for (const Index k : users_[j]) {
        const Complex factor = pivot(k) * values_[++cursor[k]];
        for (Index e = cursor[k]; e < starts_[k + 1]; ++e)
          column[rows_[e]] -= times_conjugate(values_[e], factor);
      }
      values_[starts_[j]] = greater(least, std::abs(column[j].real()));
      for (Index e = starts_[j] + 1; e < starts_[j + 1]; ++e) values_[e] = column[rows_[e]] / pivot(j);
    }
  }

  [[nodiscard]] std::vector<Complex> solve(std::vector<Complex> b) const {
    std::vector<Complex> y(size());
    for (Index v = 0; v < size(); ++v) y[rank_[v]] = b[v];
    for (Index j = 0; j < size(); ++j) {
      const Complex known = std::conj(y[j]);
      for (Index e = starts_[j] + 1; e < starts_[j + 1]; ++e)
        y[rows_[e]] -= times_conjugate(values_[e], known);
    }
    for (Index j = size(); j-- > 0;) {
      Complex value = y[j] / pivot(j);
      for (Index e = starts_[j] + 1; e < starts_[j + 1]; ++e)
        value -= times_conjugate(y[rows_[e]], values_[e]);
      y[j] = value;
    }
    for (Index v = 0; v < size(); ++v) b[v] = y[rank_[v]];
    return b;
  }

 private:
  [[nodiscard]] Index size() const { return static_cast<Index>(rank_.size()); }
  [[nodiscard]] double pivot(Index j) const { return values_[starts_[j]].real(); }

  /// Neighbours that v's own neighbourhood encloses add no fill, so they go with it. Returns the last to go.
  Index eliminate_with_twins(const Index v, std::vector<std::vector<Index>>& graph,
                             std::vector<Index>& order) {
    const std::vector<Index>& ring = graph[v];
    const auto is_near = [&](Index w) { return w == v || std::binary_search(ring.begin(), ring.end(), w); };
    rank_[v] = static_cast<Index>(order.size());
    order.push_back(v);
    for (const Index u : ring) {
      if (graph[u].size() > ring.size() || !std::all_of(graph[u].begin(), graph[u].end(), is_near)) continue;
      graph[u] = graph[order.back()];
      graph[u].erase(std::lower_bound(graph[u].begin(), graph[u].end(), u));
      rank_[u] = static_cast<Index>(order.size());
      order.push_back(u);
    }
    return order.back();
  }

  /// Returns the order, and leaves each row of the graph with the pattern of that column of L.
  std::vector<Index> eliminate_by_least_degree(std::vector<std::vector<Index>>& graph) {
    using Candidate = std::pair<std::size_t, Index>;
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> queue;
    for (Index v = 0; v < size(); ++v) {
      std::sort(graph[v].begin(), graph[v].end());
      queue.emplace(graph[v].size(), v);
    }
    std::vector<Index> order;
    std::vector<Index> merged;
    while (!queue.empty()) {
      const Index v = queue.top().second;
      const bool stale = rank_[v] != none || queue.top().first != graph[v].size();
      queue.pop();
      if (stale) continue;
      const std::vector<Index>& clique = graph[eliminate_with_twins(v, graph, order)];
      for (const Index u : clique) {
        merged.clear();
        std::set_union(graph[u].begin(), graph[u].end(), clique.begin(), clique.end(),
                       std::back_inserter(merged));
        const auto is_gone = [&](Index w) { return w == u || rank_[w] != none; };
        graph[u].assign(merged.begin(), std::remove_if(merged.begin(), merged.end(), is_gone));
        queue.emplace(graph[u].size(), u);
      }
    }
    return order;
  }

  std::vector<Index> rank_;
  /// The columns of L, each led by its pivot.
  std::vector<Index> starts_{0};
  std::vector<Index> rows_;
  std::vector<Complex> values_;
  /// For each row of L, the columns before the diagonal.
  std::vector<std::vector<Index>> users_;
};

}  // namespace flo::detail::spherical
