// The passes over a mesh. They touch only the vertices that are awake, and cost in proportion to those.
#pragma once

#include <cmath>
#include <utility>

#include "flo/detail/remesh/collapse.hpp"
#include "flo/detail/remesh/flip.hpp"
#include "flo/detail/remesh/relax.hpp"
#include "flo/detail/remesh/sizes.hpp"
#include "flo/detail/remesh/split.hpp"

namespace flo::detail::remeshing {

/// Thrown before a mesh outgrows its limit.
struct TooManyVertices {
  double count;
};

template <class Backend>
class Editor {
 public:
  /// All its vertices are awake.
  Editor(Backend& backend, EditableArrays mesh, const Ground& ground, Index most_vertices)
      : backend_(backend), mesh_(std::move(mesh)), ground_(ground), most_vertices_(most_vertices) {}

  /// It has nothing that was removed only after `compact`.
  [[nodiscard]] const EditableArrays& mesh() const { return mesh_; }
  [[nodiscard]] Index vertex_count() const { return mesh_.vertex_count - removed_; }

  void compact(Order order) {
    if (order == Order::spatial || removed_ > 0) mesh_ = compacted(backend_, mesh_, order, 0.25);
    removed_ = 0;
  }

  Array<Index> awake() {
    const Node* nodes = mesh_.nodes.data();
    return those_where(backend_, mesh_.vertex_count,
                       [=] FLO_KERNEL(Index i) { return nodes[i].is_awake && nodes[i].out != none; });
  }

  /// The leading halfedges of the awake edges that an edit wants.
  template <class Edit>
  Array<Index> wanted_by(const Edit edit) {
    const Editable mesh = mesh_.view();
    if (is_all_awake_) {
      return those_where(backend_, 3 * mesh_.face_count, [=] FLO_KERNEL(Index h) {
        return mesh.leads(h) && mesh.tails[h] != none && edit.is_wanted(h);
      });
    }
    const Array<Index> all_vertices = awake();
    const auto count = static_cast<Index>(all_vertices.size());
    const Array<Index> all_starts(backend_, count + 1);
    const Index* vertices = all_vertices.data();
    Index* starts = all_starts.data();
    backend_.for_each(count, [=] FLO_KERNEL(Index k) {
      starts[k] = 0;
      mesh.own_edges(vertices[k], [&](Index h) { starts[k] += edit.is_wanted(h) ? 1 : 0; });
    });
    Array<Index> result(backend_, backend_.counts_to_offsets(starts, count));
    Index* edges = result.data();
    backend_.for_each(count, [=] FLO_KERNEL(Index k) {
      Index place = starts[k];
      if (place == starts[k + 1]) return;
      mesh.own_edges(vertices[k], [&](Index h) {
        if (edit.is_wanted(h)) edges[place++] = h;
      });
    });
    return result;
  }

  /// These three return the number of edits.
  Index split(Band band) {
    const Array<Index> edges = wanted_by(Split{mesh_.view(), band.longest});
    const double count = static_cast<double>(edges.size()) + vertex_count();
    if (count > most_vertices_) throw TooManyVertices{count};
    return split_edges(backend_, mesh_, ground_, edges);
  }

  Index collapse(Band band, bool checks_late = false) {
    const Collapse edit{mesh_.view(), ground_, band, checks_late};
    const Index count = edit_in_rounds(backend_, edit, wanted_by(edit), mesh_.vertex_count, most_rounds);
    removed_ += count;
    return count;
  }

  Index flip(Flip::Aim aim) {
    const Flip edit{mesh_.view(), ground_, mesh_.face_count, aim};
    return edit_in_rounds(backend_, edit, wanted_by(edit), mesh_.face_count,
                          aim == Flip::Aim::angles ? most_rounds : valence_rounds);
  }

  void relax() { remeshing::relax(backend_, mesh_.view(), ground_, awake()); }
  void widen() { remeshing::widen(backend_, mesh_.view(), ground_, awake()); }

  /// See Sizer.
  void resize(const float* field, double length, bool is_graded) {
    set_sizes(backend_, awake(), {mesh_.view(), field, static_cast<float>(length), is_graded});
  }

  /// Wakes the vertices of those faces, and no others.
  void wake(const Array<Index>& faces) {
    const Editable mesh = mesh_.view();
    const Array<Index> all_marks = zeros<Index>(backend_, mesh_.vertex_count);
    Index* marks = all_marks.data();
    const Index* face = faces.data();
    backend_.for_each(static_cast<Index>(3 * faces.size()), [=] FLO_KERNEL(Index k) {
      atomic_store(marks + mesh.tails[3 * face[k / 3] + k % 3], 1);
    });
    wake_marked(marks);
  }

  void wake_neighbours() {
    const Editable mesh = mesh_.view();
    const Array<Index> all_vertices = awake();
    const Array<Index> all_marks = zeros<Index>(backend_, mesh_.vertex_count);
    const Index* vertices = all_vertices.data();
    Index* marks = all_marks.data();
    backend_.for_each(static_cast<Index>(all_vertices.size()), [=] FLO_KERNEL(Index k) {
      atomic_store(marks + vertices[k], 1);
      mesh.neighbours(vertices[k], [&](Index j) { atomic_store(marks + j, 1); });
    });
    wake_marked(marks);
  }

  void wake_all() {
    Node* nodes = mesh_.nodes.data();
    backend_.for_each(mesh_.vertex_count, [=] FLO_KERNEL(Index i) { nodes[i].is_awake = true; });
    is_all_awake_ = true;
  }

  void wake_marked(const Index* marks) {
    Node* nodes = mesh_.nodes.data();
    backend_.for_each(mesh_.vertex_count, [=] FLO_KERNEL(Index i) { nodes[i].is_awake = marks[i] != 0; });
    is_all_awake_ = false;
  }

  /// Of the vertices that are awake, leaves only those of faces with an angle under that, and wakes the other
  /// vertices of these. Returns whether there are any.
  bool wake_thin(double angle) {
    const Editable mesh = mesh_.view();
    const double least = std::pow(std::sin(angle), 2);
    const Array<Index> all_vertices = awake();
    const Array<Index> all_marks = zeros<Index>(backend_, mesh_.vertex_count + 1);
    const Index* vertices = all_vertices.data();
    Index* marks = all_marks.data();
    Index* is_any = marks + mesh_.vertex_count;
    backend_.for_each(static_cast<Index>(all_vertices.size()), [=] FLO_KERNEL(Index k) {
      const Index i = vertices[k];
      mesh.around(i, [&](Index h) {
        const Index a = mesh.head(h);
        const Index b = mesh.apex(h);
        if ((a < i && mesh.nodes[a].is_awake) || (b < i && mesh.nodes[b].is_awake)) return;
        if (roundness(mesh.x[i], mesh.x[a], mesh.x[b]) >= least || mesh.is_face_frozen(h / 3)) return;
        atomic_store(marks + i, 1), atomic_store(marks + a, 1), atomic_store(marks + b, 1),
            atomic_store(is_any, 1);
      });
    });
    wake_marked(marks);
    return fetch(backend_, is_any) != 0;
  }

 private:
  /// Of one pass of edits. Only slivers and hubs take more than a few.
  static constexpr int most_rounds = 200;
  static constexpr int valence_rounds = 6;

  Backend& backend_;
  EditableArrays mesh_;
  Ground ground_;
  Index most_vertices_;
  Index removed_ = 0;
  bool is_all_awake_ = true;
};

}  // namespace flo::detail::remeshing
