// Refines and shapes the patches of many holes at once.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <memory>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

#include "flo/detail/fill/holes.hpp"
#include "flo/detail/follow/restate.hpp"
#include "flo/detail/follow/workshop.hpp"
#include "flo/detail/geometry/box.hpp"

namespace flo::detail::filling {

struct Patch {
  const Rim* rim;
  /// Its first vertices are the rim's.
  HostMesh mesh;
  /// That of the edges around the hole.
  double length;
};

inline Patch patch_for(const Scan& scan, const Rim& rim, std::vector<Face> faces) {
  Patch patch{&rim, {{}, std::move(faces)}, 0};
  double count = 0;
  for (const Index vertex : rim.vertices) {
    patch.mesh.positions.push_back(scan.mesh.positions[vertex]);
    for (const Index f : scan.faces_at(vertex)) {
      // The others' lengths would be those of a wall's slivers.
      patch.length += std::sqrt(norm(scan.area(f)) / 0.4330127018922193);
      ++count;
    }
  }
  double perimeter = 0;
  for (Index k = 0; k < rim.size(); ++k)
    perimeter += norm(patch.mesh.positions[(k + 1) % rim.size()] - patch.mesh.positions[k]);
  patch.length = greater(patch.length / count, 0.7 * perimeter / rim.size());
  return patch;
}

/// The given faces of a scan, and the patches, as one mesh.
struct Assembly {
  HostMesh mesh;
  /// How many vertices and faces are the scan's, and where each patch's own begin.
  Index held = 0;
  Index old_faces = 0;
  std::vector<Index> first_vertices;
  std::vector<Index> first_faces;

  /// `number` gives the assembly's number for each of the scan's vertices.
  template <class Number>
  void add(const std::vector<Patch>& patches, const Number& number) {
    held = static_cast<Index>(mesh.positions.size());
    old_faces = static_cast<Index>(mesh.faces.size());
    for (const Patch& patch : patches) {
      const Index rim = patch.rim->size();
      first_vertices.push_back(static_cast<Index>(mesh.positions.size()));
      first_faces.push_back(static_cast<Index>(mesh.faces.size()));
      mesh.positions.insert(mesh.positions.end(), patch.mesh.positions.begin() + rim,
                            patch.mesh.positions.end());
      for (Face face : patch.mesh.faces) {
        for (Index& i : face.item)
          i = i < rim ? number(patch.rim->vertices[i]) : first_vertices.back() + i - rim;
        mesh.faces.push_back(face);
      }
    }
  }
};

inline Assembly whole_with(HostMesh mesh, const std::vector<Patch>& patches) {
  Assembly all{std::move(mesh), 0, 0, {}, {}};
  all.add(patches, [](Index vertex) { return vertex; });
  return all;
}

class Shaper {
 public:
  Shaper(const Workshop& workshop, const Options& options, const Scan& scan)
      : workshop_(workshop), options_(options), scan_(scan) {
    options_.weld = false;
  }

  /// Gives the patches triangles of their lengths.
  void refine(std::vector<Patch>& patches, bool is_curved) const {
    HostMesh all;
    RemeshOptions options{options_};
    options.held.boundary = true;
    Adaptation& adaptation =
        options.adaptation.emplace(Adaptation{0, 0, 0, max_remeshed_vertices, is_curved});
    std::vector<Index> starts;
    std::vector<Index> patch_of_face;
    for (const Patch& patch : patches) {
      starts.push_back(static_cast<Index>(all.positions.size()));
      all.positions.insert(all.positions.end(), patch.mesh.positions.begin(), patch.mesh.positions.end());
      for (const Face& face : patch.mesh.faces)
        all.faces.push_back({{starts.back() + face[0], starts.back() + face[1], starts.back() + face[2]}});
      adaptation.patch_lengths.resize(all.positions.size(), patch.length);
      patch_of_face.resize(all.faces.size(), static_cast<Index>(starts.size()) - 1);
    }
    const std::unique_ptr<Engine> remesher = workshop_.remesh(all.view(), options);
    remesher->step();
    if (remesher->report().status == Status::cancelled) throw Interrupted();
    if (remesher->new_mesh() == nullptr)
      throw InputError(remesher->report().reason + "; leave the largest holes open");
    const NewMesh& made = *remesher->new_mesh();
    const std::vector<Vec3> x = host_positions(*remesher);
    std::vector<Index> places(x.size(), none);
    for (std::size_t k = 0; k < patches.size(); ++k) {
      patches[k].mesh.positions.resize(patches[k].rim->size());
      patches[k].mesh.faces.clear();
      for (Index place = 0; place < patches[k].rim->size(); ++place)
        places[made.kept[starts[k] + place]] = place;
    }
    for (Face face : made.faces) {
      HostMesh& own = patches[patch_of_face[made.of_vertices[face[0]].triangle]].mesh;
      for (Index& i : face.item) {
        if (places[i] == none)
          places[i] = static_cast<Index>(own.positions.size()), own.positions.push_back(x[i]);
        i = places[i];
      }
      own.faces.push_back(face);
    }
  }

  /// Lowers the bending energy of the patches and their rims. Returns the iterations.
  std::int64_t bend(std::vector<Patch>& patches, bool keeps_apart) const {
    const Assembly near = with_surroundings(patches, keeps_apart);
    if (near.held == static_cast<Index>(near.mesh.positions.size())) return 0;
    ProblemOptions options{options_};
    options.keep_apart = keeps_apart;
    options.held.pins.resize(near.held);
    std::iota(options.held.pins.begin(), options.held.pins.end(), 0);
    Report report;
    const std::unique_ptr<FixedProblem> problem = workshop_.pose(near.mesh.view(), options, report);
    problem->set_leg(Leg::on_the_way);
    problem->add(terms::Helfrich(), 1, "");
    // A patch is small rather than coarse, so it needs less of this guard than its few faces would bring.
    problem->add(terms::Sliding(),
                 lesser(1.0, static_cast<double>(near.mesh.faces.size()) /
                                 (usual_faces * static_cast<double>(patches.size()))),
                 "");
    std::vector<double> tensions(near.held);
    for (const Patch& patch : patches)
      tensions.resize(tensions.size() + patch.mesh.positions.size() - patch.rim->size(),
                      tension / greater(area_of(patch.mesh), patch.length * patch.length));
    problem->add(terms::Tension{tensions}, 1, "");
    while (problem->step() && report.steps < most_steps) {
    }
    if (report.status == Status::cancelled) throw Interrupted();
    const std::vector<Vec3> x = host_positions(*problem);
    for (std::size_t k = 0; k < patches.size(); ++k) {
      std::vector<Vec3>& own = patches[k].mesh.positions;
      std::copy_n(x.begin() + near.first_vertices[k], own.size() - patches[k].rim->size(),
                  own.begin() + patches[k].rim->size());
    }
    return report.named_iterations["descent"];
  }

 private:
  static constexpr int most_steps = 30;
  static constexpr double usual_faces = 2000;
  /// What a patch's area costs beside its bending. Without it, one on a flared rim would swell into a bubble.
  static constexpr double tension = 0.05;

  /// The faces at the rims, and if they are to be kept apart, all that the patches may come near.
  [[nodiscard]] Assembly with_surroundings(const std::vector<Patch>& patches, bool takes_obstacles) const {
    std::set<Index> faces;
    for (const Patch& patch : patches) {
      Box box = empty_box();
      for (const Index vertex : patch.rim->vertices) {
        box = grown(box, scan_.mesh.positions[vertex]);
        for (const Index f : scan_.faces_at(vertex)) faces.insert(f);
      }
      box = box.padded(2 * box.radius());
      for (Index f = 0; takes_obstacles && f < static_cast<Index>(scan_.mesh.faces.size()); ++f) {
        if (box.meets(box_around(corners_of(scan_.mesh.positions.data(), scan_.mesh.faces[f]))))
          faces.insert(f);
      }
    }
    Assembly near;
    std::map<Index, Index> numbers;
    for (const Index f : faces) {
      Face face = scan_.mesh.faces[f];
      for (Index& i : face.item) {
        const auto [entry, is_new] = numbers.emplace(i, static_cast<Index>(numbers.size()));
        if (is_new) near.mesh.positions.push_back(scan_.mesh.positions[i]);
        i = entry->second;
      }
      near.mesh.faces.push_back(face);
    }
    near.add(patches, [&](Index vertex) { return numbers.at(vertex); });
    return near;
  }

  const Workshop& workshop_;
  Options options_;
  const Scan& scan_;
};

}  // namespace flo::detail::filling
