#include "mending.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iomanip>
#include <iterator>
#include <map>
#include <tuple>
#include <utility>

#include "flo/detail/mesh/disjoint_sets.hpp"
#include "flo/detail/mesh/sound_faces.hpp"
#include "flo/io/detail/source.hpp"
#include "handles.hpp"
#include "message.hpp"

namespace flo::detail::cortex {
namespace {

constexpr Index most_handles = 10;
constexpr std::size_t most_places_shown = 5;
/// Over the root of the area. It is about 30 mm on an adult's hemisphere.
constexpr double widest_girth = 0.1;
constexpr double most_area_in_islands = 0.1;

class Mender {
 public:
  explicit Mender(const MeshView& surface) : x_(result_.mesh.positions), faces_(result_.mesh.faces) {
    for (Index i = 0; i < surface.positions.rows; ++i) {
      x_.push_back({at(surface.positions, i, 0), at(surface.positions, i, 1), at(surface.positions, i, 2)});
      result_.origins.push_back(i);
    }
    result_.stand_ins = result_.origins;
    for (Index f = 0; f < surface.triangles.rows; ++f) faces_.push_back(face_at(surface.triangles, f));
  }

  Mended run(bool weld) && {
    const std::vector<bool> was_used = used_vertices();
    if (!is_sphere()) {
      if (weld) join_seams();
      keep_regular_faces();
      split_fans({});
      const std::vector<Index> islands = drop_islands();
      const std::vector<Index> holes = patch_holes();
      const std::vector<Index> handles = cut_handles();
      tell("dropped", islands, "island", "islands");
      tell("patched", holes, "hole", "holes");
      tell("cut", handles, "handle", "handles");
      if (result_.account.empty() && vertex_count() > static_cast<Index>(result_.stand_ins.size()))
        result_.account = "parted the surface where it touched itself, at " +
                          places({static_cast<Index>(result_.stand_ins.size())});
    }
    const std::vector<bool> is_used = used_vertices();
    std::vector<Index> used;
    std::vector<Index> dropped;
    std::vector<Index> loose;
    for (Index i = 0; i < vertex_count(); ++i) {
      if (is_used[i]) {
        used.push_back(i);
      } else if (i < static_cast<Index>(was_used.size())) {
        (was_used[i] ? dropped : loose).push_back(i);
      }
    }
    find_stand_ins(dropped, used);
    // Vertices that came without faces are what is left of a large hole, such as the medial wall.
    find_stand_ins(loose, cores_.empty() ? used : cores_);
    return std::move(result_);
  }

 private:
  [[nodiscard]] Index vertex_count() const { return static_cast<Index>(x_.size()); }
  [[nodiscard]] double area_of(const Face& face) const {
    return norm(area_vector(edges_of(x_.data(), face)));
  }

  [[nodiscard]] std::vector<bool> used_vertices() const {
    std::vector<bool> is_used(x_.size());
    for (const Face& face : faces_) is_used[face[0]] = is_used[face[1]] = is_used[face[2]] = true;
    return is_used;
  }

  /// If the surface is closed and connected.
  [[nodiscard]] double genus() const {
    const std::vector<bool> is_used = used_vertices();
    return 1 + (static_cast<double>(faces_.size()) / 2 -
                static_cast<double>(std::count(is_used.begin(), is_used.end(), true))) /
                   2;
  }

  [[nodiscard]] bool is_sphere() const {
    if (genus() != 0 || std::any_of(faces_.begin(), faces_.end(), names_a_vertex_twice)) return false;
    const EdgeRings edges(faces_, vertex_count());
    DisjointSets parts(static_cast<Index>(faces_.size()));
    std::size_t joins = 0;
    for (Index corner = 0; corner < edges.corner_count(); ++corner) {
      if (!edges.is_regular(corner)) return false;
      if (edges.is_last(corner)) joins += parts.join(corner / 3, edges.around(corner) / 3) ? 1 : 0;
    }
    return joins + 1 == faces_.size();
  }

  void join_seams() {
    faces_ = SoundFaces(result_.mesh.view()).faces();
    const EdgeRings edges(faces_, vertex_count());
    std::map<std::tuple<double, double, double>, Index> by_place;
    std::vector<Index> leaders = result_.origins;
    for (Index corner = 0; corner < edges.corner_count(); ++corner) {
      const Index i = edges.tail(corner);
      if (edges.is_boundary(corner))
        leaders[i] = by_place.try_emplace({x_[i].x, x_[i].y, x_[i].z}, i).first->second;
    }
    for (Face& face : faces_) face = {{leaders[face[0]], leaders[face[1]], leaders[face[2]]}};
  }

  /// A face at an edge that has a third face becomes part of a hole.
  void keep_regular_faces() {
    SoundFaces sound(result_.mesh.view());
    sound.rewind();
    const auto is_fine = [&](Index corner) {
      return sound.rings().is_regular(corner) || sound.rings().is_boundary(corner);
    };
    faces_.clear();
    for (Index f = 0; f < static_cast<Index>(sound.faces().size()); ++f) {
      if (is_fine(3 * f) && is_fine(3 * f + 1) && is_fine(3 * f + 2)) faces_.push_back(sound.faces()[f]);
    }
    if (faces_.empty()) throw InputError("the mesh has no faces that make up a surface");
  }

  Index add_vertex(Vec3 position, Index origin) {
    x_.push_back(position);
    result_.origins.push_back(origin);
    return vertex_count() - 1;
  }

  /// Opens the edges of the cut, and gives each fan of faces a vertex of its own. The largest keeps the old
  /// one.
  void split_fans(const std::vector<Index>& cut) {
    const EdgeRings edges(faces_, vertex_count());
    std::vector<bool> is_cut(edges.corner_count());
    for (const Index corner : cut) is_cut[corner] = is_cut[edges.around(corner)] = true;
    DisjointSets fans(edges.corner_count());
    for (Index corner = 0; corner < edges.corner_count(); ++corner) {
      if (edges.is_regular(corner) && !is_cut[corner])
        fans.join(EdgeRings::next_in_face(corner), EdgeRings::previous_in_face(edges.around(corner)));
    }
    std::vector<Index> sizes(edges.corner_count());
    std::vector<Index> largest(x_.size(), none);
    for (Index corner = 0; corner < edges.corner_count(); ++corner) {
      const Index fan = fans.find(corner);
      Index& best = largest[edges.vertex(corner)];
      ++sizes[fan];
      if (best == none || sizes[fan] > sizes[best]) best = fan;
    }
    // A fan is named by its first corner, which therefore has its new vertex before the others.
    for (Index corner = 0; corner < edges.corner_count(); ++corner) {
      const Index fan = fans.find(corner);
      Index& vertex = faces_[corner / 3][corner % 3];
      if (fan != largest[vertex])
        vertex = fan == corner ? add_vertex(x_[vertex], result_.origins[vertex]) : faces_[fan / 3][fan % 3];
    }
  }

  std::vector<Index> drop_islands() {
    DisjointSets parts(vertex_count());
    for (const Face& face : faces_) parts.join(face[0], face[1]), parts.join(face[0], face[2]);
    std::map<Index, double> areas;
    for (const Face& face : faces_) areas[parts.find(face[0])] += area_of(face);
    const auto by_area = [](const auto& a, const auto& b) { return a.second < b.second; };
    const auto [mainland, area] = *std::max_element(areas.begin(), areas.end(), by_area);
    size_ = std::sqrt(area);
    areas.erase(mainland);
    std::vector<Index> islands;
    double lost = 0;
    for (const auto& [vertex, own] : areas) islands.push_back(vertex), lost += own;
    if (lost > most_area_in_islands * area) {
      throw InputError(text("the surface is in ", areas.size() + 1,
                            " pieces, which are too large to be specks; the second is at ",
                            places({std::max_element(areas.begin(), areas.end(), by_area)->first}),
                            ". Give each hemisphere a file of its own"));
    }
    const auto is_lost = [&, kept = mainland](const Face& face) { return parts.find(face[0]) != kept; };
    faces_.erase(std::remove_if(faces_.begin(), faces_.end(), is_lost), faces_.end());
    return islands;
  }

  /// Joins two rings, which turn the same way, by a strip of faces. The inner one may be a single vertex.
  void stitch(const std::vector<Index>& outer, const std::vector<Index>& inner) {
    const std::size_t steps = inner.size() > 1 ? inner.size() : 0;
    for (std::size_t a = 0, b = 0; a < outer.size() || b < steps;) {
      const Index from = outer[a % outer.size()];
      const Index other = inner[b % inner.size()];
      const bool is_outer =
          b == steps || (a < outer.size() && (2 * a + 1) * steps <= (2 * b + 1) * outer.size());
      faces_.push_back({{from, is_outer ? outer[++a % outer.size()] : inner[++b % inner.size()], other}});
    }
  }

  /// A membrane of shrinking rings. It may cross the surface, which a map does not mind.
  void patch(const std::vector<Index>& rim) {
    const Index first_vertex = vertex_count();
    const std::size_t first_face = faces_.size();
    Vec3 centre{};
    for (const Index i : rim) centre += (1.0 / static_cast<double>(rim.size())) * x_[i];
    const std::size_t rings = 1 + rim.size() / 12;
    std::vector<Index> outer = rim;
    for (std::size_t ring = rings; ring-- > 0;) {
      const double share = static_cast<double>(ring) / static_cast<double>(rings);
      std::vector<Index> inner(ring == 0 ? 1 : 3 + rim.size() * ring / rings / 2);
      for (std::size_t k = 0; k < inner.size(); ++k)
        inner[k] = add_vertex(centre + share * (x_[rim[k * rim.size() / inner.size()]] - centre), none);
      if (rings > 1 && share < 0.7) cores_.insert(cores_.end(), inner.begin(), inner.end());
      stitch(outer, inner);
      outer = std::move(inner);
    }
    if (rings == 1) return;
    std::vector<std::vector<Index>> neighbours(vertex_count() - first_vertex);
    for (std::size_t corner = 3 * first_face; corner < 3 * faces_.size(); ++corner) {
      const Face& face = faces_[corner / 3];
      const int c = static_cast<int>(corner % 3);
      if (face[c] >= first_vertex) neighbours[face[c] - first_vertex].push_back(face[next(c)]);
    }
    // Over-relaxation at its best factor needs a few sweeps for each ring.
    const double factor = 2 / (1 + 1.7 / static_cast<double>(rings));
    for (std::size_t sweep = 0; sweep < 4 * lesser<std::size_t>(rings, 100); ++sweep) {
      for (Index i = first_vertex; i < vertex_count(); ++i) {
        Vec3 pull{};
        for (const Index j : neighbours[i - first_vertex]) pull += x_[j] - x_[i];
        x_[i] += (factor / static_cast<double>(neighbours[i - first_vertex].size())) * pull;
      }
    }
    for (Index i = first_vertex; i < vertex_count(); ++i) result_.made_up.push_back(i);
  }

  std::vector<Index> patch_holes() {
    const EdgeRings edges(faces_, vertex_count());
    std::map<Index, Index> following;
    for (Index corner = 0; corner < edges.corner_count(); ++corner) {
      if (edges.is_boundary(corner)) following[edges.head(corner)] = edges.tail(corner);
    }
    std::vector<Index> holes;
    while (!following.empty()) {
      std::vector<Index> rim;
      for (auto entry = following.begin(); entry != following.end();) {
        rim.push_back(entry->first);
        const Index after = entry->second;
        following.erase(entry);
        entry = following.find(after);
      }
      // The patch grows with the square of its rim.
      if (rim.size() * rim.size() / 48 > 2 * faces_.size() + 1000)
        throw InputError(
            text("the hole at ", places({rim[0]}), " is too large to patch: it has ", rim.size(), " edges"));
      patch(rim);
      holes.push_back(rim[0]);
    }
    return holes;
  }

  std::vector<Index> cut_handles() {
    const auto count = static_cast<Index>(genus());
    // On a coarse mesh, a loop of a few edges is as small as any can be.
    const double limit = size_ * greater(widest_girth, 8 / std::sqrt(static_cast<double>(faces_.size())));
    std::vector<Index> handles;
    std::string refusal = count > most_handles ? text(", and flo mends at most ", most_handles) : "";
    while (static_cast<Index>(handles.size()) < count &&
           (refusal.empty() || handles.size() < most_places_shown)) {
      const Loop loop = HandleFinder(result_.mesh).find(limit);
      const Index corner = loop.corners.front();
      handles.push_back(faces_[corner / 3][next(corner % 3)]);
      if (loop.length > limit && refusal.empty()) {
        refusal =
            text(std::setprecision(3), ", and one that is ", loop.length, " around is too large to mend");
        handles = {handles.back()};
        break;
      }
      split_fans(loop.corners);
      patch_holes();
    }
    if (refusal.empty()) return handles;
    throw InputError(text("the surface has ", files::counted(count, "handle", "handles"), refusal,
                          "; look at ", places(handles), ", or correct its topology, as recon-all does"));
  }

  /// By the input's numbers.
  [[nodiscard]] std::string places(const std::vector<Index>& vertices) const {
    std::vector<std::string> words;
    for (Index vertex : vertices) {
      while (result_.origins[vertex] == none) --vertex;
      words.push_back(words.size() < most_places_shown ? place_of(x_, result_.origins[vertex]) : "elsewhere");
      if (words.size() > most_places_shown) break;
    }
    return files::listed(words);
  }

  void tell(const char* verb, const std::vector<Index>& vertices, const char* one, const char* many) {
    if (vertices.empty()) return;
    result_.account +=
        text(result_.account.empty() ? "" : "; ", verb, ' ',
             files::counted(static_cast<Index>(vertices.size()), one, many), " at ", places(vertices));
  }

  /// Gives each of the lost vertices the nearest of the candidates.
  void find_stand_ins(const std::vector<Index>& lost, const std::vector<Index>& candidates) {
    if (lost.empty()) return;
    std::vector<std::pair<double, Index>> by_y;
    by_y.reserve(candidates.size());
    for (const Index i : candidates) by_y.emplace_back(x_[i].y, i);
    std::sort(by_y.begin(), by_y.end());
    for (const Index vertex : lost) {
      Index& stand_in = result_.stand_ins[vertex];
      const Vec3 p = x_[stand_in];
      double least = HUGE_VAL;
      const auto sweep = [&](auto entry, auto end) {
        for (; entry != end && std::abs(entry->first - p.y) < least; ++entry) {
          const double distance = norm(x_[entry->second] - p);
          if (distance < least) least = distance, stand_in = entry->second;
        }
      };
      const auto middle = std::lower_bound(by_y.begin(), by_y.end(), std::pair(p.y, none));
      sweep(middle, by_y.end());
      sweep(std::make_reverse_iterator(middle), by_y.rend());
    }
  }

  Mended result_;
  std::vector<Vec3>& x_;
  std::vector<Face>& faces_;
  /// The vertices that lie well within large patches.
  std::vector<Index> cores_;
  /// The root of the area.
  double size_ = 0;
};

}  // namespace

std::string place_of(const std::vector<Vec3>& positions, Index vertex) {
  const Vec3 p = positions[vertex];
  return text(std::setprecision(3), "vertex ", vertex, " (", p.x, ", ", p.y, ", ", p.z, ')');
}

Mended mend(const MeshView& surface, bool weld) { return Mender(surface).run(weld); }

}  // namespace flo::detail::cortex
