// Splits, collapses, flips and relaxes until a mesh has its sizes. See docs/remesh.md.
#pragma once

#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "flo/detail/remesh/editor.hpp"
#include "flo/detail/remesh/faults.hpp"

namespace flo::detail::remeshing {

/// In the input's working frame.
struct Plan {
  SizeRule rule;
  /// If it is not 0, the rule's length gives way to it.
  Index vertices = 0;
  /// How far the result may stray from the input; 0 leaves that unchecked.
  double tolerance = 0;
  /// See find_creases.
  std::optional<double> crease = {};
  /// Whether the input samples a smooth surface, on which the new vertices should lie instead.
  bool is_curved = false;
  /// Whether only the faulty parts are touched.
  bool is_gentle = false;
  /// See Adaptation.
  std::vector<float> patch_lengths = {};
  int rounds = 5;
  Index most_vertices = max_vertices / 2;
};

/// Exact on a sphere (Max, "Weights for Computing Vertex Normals from Facet Normals", 1999).
template <class Backend>
Array<Vec3> vertex_normals(Backend& backend, const EditableArrays& arrays) {
  const Editable mesh = arrays.view();
  Array<Vec3> result = zeros<Vec3>(backend, arrays.vertex_count);
  Vec3* normals = result.data();
  backend.for_each(arrays.vertex_count, [=] FLO_KERNEL(Index i) {
    if (mesh.nodes[i].out == none) return;
    Vec3 total{};
    mesh.around(i, [&](Index h) {
      const Vec3 a = mesh.way(h);
      const Vec3 b = mesh.x[mesh.apex(h)] - mesh.x[i];
      total += cross(a, b) / greater(dot(a, a) * dot(b, b), 1e-200);
    });
    normals[i] = normalized(total);
  });
  return result;
}

/// Fixed vertices keep their sources, and get the valences that suit their angles. Returns each vertex's
/// home.
template <class Backend>
Array<Index> seat_nodes(Backend& backend, const EditableArrays& arrays) {
  const Editable mesh = arrays.view();
  Array<Index> result(backend, arrays.vertex_count);
  Index* homes = result.data();
  backend.for_each(arrays.vertex_count, [=] FLO_KERNEL(Index i) {
    Node& node = mesh.nodes[i];
    homes[i] = node.home;
    node.ideal_valence = node.is_on_boundary ? 4 : 6;
    if (node.out == none || node.freedom != Freedom::fixed) return void(node.source = none);
    double angle = 0;
    mesh.around(i, [&](Index h) {
      const Vec3 other = mesh.x[mesh.apex(h)] - mesh.x[i];
      angle += std::atan2(norm(cross(mesh.way(h), other)), dot(mesh.way(h), other));
    });
    const double faces = lesser(std::round(angle * (3 / pi)), 12.0);
    node.ideal_valence =
        static_cast<std::uint8_t>(node.is_on_boundary ? greater(faces, 1.0) + 1 : greater(faces, 3.0));
  });
  return result;
}

FLO_HD inline double wished_faces(const Halfedges& mesh, Index face, double size) {
  return mesh.is_face_frozen(face) ? 1 : norm(mesh.area(face)) / (0.4330127018922193 * size * size);
}

template <class Backend>
class Remesher {
 public:
  /// The input must outlive this.
  Remesher(Backend& backend, const Input& input, const std::uint64_t* keys, const Plan& plan)
      : backend_(backend),
        input_(input),
        plan_(plan),
        original_(halfedges_of(backend, input, keys, !plan.patch_lengths.empty())) {
    face_normals_ = face_normals(backend, original_);
    const Array<float> bends = bends_of(backend, original_, face_normals_.data());
    mark_lines(find_creases(backend, original_, bends.data(), input.mean_edge, plan.crease));
    curves_ = trace_curves(backend, original_);
    disregard_flaps(backend, original_, bends.data(), face_normals_.data());
    homes_ = seat_nodes(backend, original_);
    if (plan.is_curved) normals_ = vertex_normals(backend, original_);
    if (!plan.rule.is_uniform()) field_ = sizes_by_curvature(backend, original_, bends.data(), plan.rule);
    if (!plan.patch_lengths.empty()) field_ = on_faces(uploaded(backend, plan.patch_lengths));
    is_graded_ = !field_.empty() || has_lines();
    ground_ = {original_.halfedges(), curves_.view(), normals_.data(), face_normals_.data()};
    editor_.emplace(backend, compacted(backend, original_, Order::spatial, 0.25), ground_,
                    2 * greater(plan.most_vertices, input.vertex_count()));
    original_.nodes = {};
  }

  [[nodiscard]] const EditableArrays& mesh() const { return editor_->mesh(); }
  [[nodiscard]] FaceSet faces() const { return {mesh().faces.data(), mesh().face_count}; }
  [[nodiscard]] const Ground& ground() const { return ground_; }

  /// Returns the crossings that are left, of those that the input lacks.
  Array<Crossing> run() {
    if (const double count = foreseen_vertices(); count > plan_.most_vertices) throw TooManyVertices{count};
    for (int pass = 0; pass < (is_graded_ ? 3 : 1); ++pass) resize();
    if (plan_.is_gentle) {
      wake_misfits();
      mend();
    } else {
      reach_sizes();
      even_out();
    }
    std::size_t last_crossings = max_triangles;
    for (int check = 0;; ++check) {
      polish();
      editor_->compact(Order::kept);
      // Patches are judged together with their surroundings.
      if (!plan_.patch_lengths.empty()) return {};
      const bool is_last = check == (plan_.is_curved ? 1 : most_mendings);
      const CrossingSearch<Backend> search(backend_, mesh().x.data(), mesh().vertex_count, faces());
      const Array<Index> marks = zeros<Index>(backend_, mesh().face_count);
      // A first miss is mended with some to spare.
      if (!is_last && plan_.tolerance > 0)
        mark_strays(search.tree(), (check == 0 ? 0.85 : 1) * plan_.tolerance, marks.data());
      if (!wake_marked(marks.data()) || check > 1) {
        Array<Crossing> crossings = new_among(search.find(mesh().x.data()), mesh().x.data());
        mark_crossings(backend_, crossings, marks.data());
        // Refinement parts two sheets, but only multiplies a fold.
        const bool is_in_vain = !crossings.empty() && crossings.size() > 2 * last_crossings;
        if (!crossings.empty()) last_crossings = crossings.size();
        if (is_last || is_in_vain || !wake_marked(marks.data())) return crossings;
      }
      shrink_faces(backend_, mesh().view(), editor_->awake(), marks.data(), 0.6, plan_.rule.least);
      is_graded_ = true;
      mend();
      if (plan_.vertices > 0 && check < 3 && excess() > 1.04) coarsen();
    }
  }

  /// Of the result's crossings at those positions.
  Array<Crossing> new_among(Array<Crossing> crossings, const Vec3* x) {
    if (crossings.empty()) return crossings;
    if (!std::exchange(has_searched_input_, true)) {
      const FaceSet set{original_.faces.data(), original_.face_count};
      const Array<Crossing> own =
          CrossingSearch<Backend>(backend_, input_.x.data(), input_.vertex_count(), set)
              .find(input_.x.data(), {false, touching_slack});
      if (!own.empty()) known_.emplace(backend_, input_.x.data(), set.faces, own);
    }
    if (!known_) return crossings;
    return away_from(backend_, known_->search(), x, mesh().faces.data(), crossings);
  }

  // These are public only because nvcc takes no kernel from a private function.

  void mark_lines(const Array<Index>& creases) {
    const Halfedges mesh = original_.halfedges();
    const Index* listed = creases.data();
    backend_.for_each(static_cast<Index>(creases.size()), [=] FLO_KERNEL(Index k) {
      if (mesh.lines[listed[k]] == none) mesh.lines[listed[k]] = mesh.lines[mesh.twins[listed[k]]] = 0;
    });
  }

  Array<float> on_faces(const Array<float>& on_vertices) {
    Array<float> result(backend_, original_.face_count);
    float* values = result.data();
    const float* given = on_vertices.data();
    const Face* faces = original_.faces.data();
    backend_.for_each(original_.face_count, [=] FLO_KERNEL(Index f) { values[f] = given[faces[f][0]]; });
    return result;
  }

  bool has_lines() {
    const Node* nodes = original_.nodes.data();
    return sum<Index>(backend_, original_.vertex_count, [=] FLO_KERNEL(Index i) {
             return nodes[i].out != none && nodes[i].freedom != Freedom::free ? 1 : 0;
           }) > 0;
  }

  double foreseen_vertices() {
    const Halfedges input = original_.halfedges();
    const double length = plan_.rule.most;
    const float* field = field_.data();
    return sum<double>(backend_, original_.face_count, [=] FLO_KERNEL(Index f) {
      return wished_faces(input, f, field == nullptr ? length : field[f]) / 2;
    });
  }

  /// The faces that there are, over those that the sizes ask for.
  double excess() {
    if (plan_.vertices > 0) return 1.0 * editor_->vertex_count() / plan_.vertices;
    const Editable own = mesh().view();
    const auto totals = sum<Sums<2>>(backend_, mesh().face_count, [=] FLO_KERNEL(Index f) {
      const Face face = own.faces()[f];
      if (face[0] == none) return Sums<2>{};
      return Sums<2>{
          {1, wished_faces(own, f, (2 * own.size_of(face[0], face[1]) + own.nodes[face[2]].size) / 3)}};
    });
    return totals[0] / totals[1];
  }

  bool wake_marked(const Index* is_marked) {
    const Array<Index> faces =
        those_where(backend_, mesh().face_count, [=] FLO_KERNEL(Index f) { return is_marked[f] != 0; });
    editor_->wake(faces);
    return !faces.empty();
  }

  void shrink_thin() {
    const Editable own = mesh().view();
    const double least = std::pow(std::sin(poor_angle), 2);
    const Array<Index> all_marks(backend_, mesh().face_count);
    Index* marks = all_marks.data();
    backend_.for_each(mesh().face_count, [=] FLO_KERNEL(Index f) {
      const Face face = own.faces()[f];
      Index lined = 0;
      for (Index h = 3 * f; h < 3 * f + 3; ++h) lined += own.lines[h] != none ? 1 : 0;
      // An angle between two lines is the input's.
      marks[f] =
          face[0] != none && lined < 2 && roundness(own.x[face[0]], own.x[face[1]], own.x[face[2]]) < least
              ? 1
              : 0;
    });
    shrink_faces(backend_, own, editor_->awake(), marks, 0.55, 3 * plan_.rule.least);
    is_graded_ = true;
  }

  void wake_misfits() {
    const Editable own = mesh().view();
    const Collapse collapse{own, ground_, wide_band};
    const Split split{own, wide_band.longest};
    const double least = std::pow(std::sin(poor_angle), 2);
    editor_->wake(those_where(backend_, mesh().face_count, [=] FLO_KERNEL(Index f) {
      const Triple<Vec3> p = own.corners(f);
      bool misfits = roundness(p[0], p[1], p[2]) < least;
      for (Index h = 3 * f; h < 3 * f + 3; ++h)
        misfits = misfits || collapse.is_wanted(h) || split.is_wanted(h);
      return misfits && !own.is_face_frozen(f);
    }));
  }

 private:
  static constexpr int most_mendings = 6;
  /// Faces are widened if they have an angle under the first, and edited again under the second.
  static constexpr double fair_angle = 33 * degree;
  static constexpr double poor_angle = 30.5 * degree;
  /// Edits within the usual band undo each other, so the last rounds have a wider one.
  static constexpr Band late_band{0.68, 1.45};
  static constexpr Band wide_band{0.5, 1.7};

  void resize() { editor_->resize(field_.data(), plan_.rule.most, is_graded_); }

  /// Brings the edges near their sizes, from however far.
  void reach_sizes() {
    constexpr int most_passes = 60;
    constexpr Band band{0.7, 1.5};
    for (int pass = 0; pass < most_passes; ++pass) {
      const Index before = editor_->vertex_count();
      // Splitting first would turn each sliver into many.
      Index edits = editor_->collapse(band, /*checks_late=*/excess() > 2);
      editor_->flip(Flip::Aim::angles);
      edits += editor_->split(band);
      if (is_graded_) resize();
      if (4 * edits < before) break;
      editor_->compact(Order::spatial);
    }
  }

  /// Returns the share of the vertices that came or went.
  double edit(Band band, double bias = 1) {
    band = {bias * band.shortest, bias * band.longest};
    Index edits = editor_->split(band);
    edits += editor_->collapse(band);
    editor_->flip(Flip::Aim::valences);
    editor_->relax();
    if (is_graded_) resize();
    return 1.0 * edits / editor_->vertex_count();
  }

  /// A mesh can rest anywhere in the band, so the band is shifted until it has the right number of faces.
  void even_out() {
    constexpr int further_rounds = 12;
    const double close = plan_.vertices > 0 ? 0.015 : 0.05;
    double bias = 1;
    for (int round = 0; round + 2 < plan_.rounds + further_rounds; ++round) {
      const double share = edit({}, bias);
      const double miss = excess();
      if (std::abs(miss - 1) < close && (share < 0.03 || round + 3 >= plan_.rounds)) break;
      if (round > 0) bias = lesser(greater(bias * std::pow(miss, 0.4), 0.7), 2.0);
    }
    if (edit(late_band, bias) > 0.005) edit(late_band, bias);
    if (plan_.vertices > 0) plan_.rule.most *= bias;
  }

  /// Makes up for the vertices that mending has added.
  void coarsen() {
    const double growth = std::sqrt(excess());
    plan_.rule.most *= growth;
    plan_.tolerance *= growth;
    editor_->wake_all();
    resize();
    even_out();
  }

  /// Remeshes around the vertices that are awake.
  void mend() {
    for (int round = 0; round < 3; ++round) {
      if (round < 2) editor_->wake_neighbours();
      resize();
      edit(round < 2 ? Band() : late_band);
    }
    editor_->wake_neighbours();
  }

  void polish() {
    constexpr int attempts = 5;
    constexpr int passes = 5;
    for (int attempt = 1;; ++attempt) {
      for (int pass = 0; pass < passes; ++pass) {
        if (!editor_->wake_thin(fair_angle)) return;
        editor_->flip(Flip::Aim::angles);
        editor_->widen();
      }
      if (!editor_->wake_thin(poor_angle) || attempt == attempts) return;
      // What is left by now is held by the shape, which smaller triangles can follow.
      if (attempt > 1 && plan_.tolerance > 0) shrink_thin();
      mend();
    }
  }

  void mark_strays(const FaceTree& tree, double tolerance, Index* is_marked) {
    if (plan_.rule.sagitta > 0) mark_bridges(backend_, mesh(), ground_, tolerance, is_marked);
    mark_misses(backend_, mesh(), tree, ground_, homes_, tolerance, is_marked);
  }

  Backend& backend_;
  const Input& input_;
  Plan plan_;
  EditableArrays original_;
  CurveArrays curves_;
  Array<Vec3> normals_;
  Array<Vector3<float>> face_normals_;
  /// A face at each of the input's vertices.
  Array<Index> homes_;
  Array<float> field_;
  Ground ground_{};
  std::optional<Editor<Backend>> editor_;
  std::optional<CrossingFaces> known_;
  bool is_graded_ = false;
  bool has_searched_input_ = false;
};

}  // namespace flo::detail::remeshing
