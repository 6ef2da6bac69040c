#pragma once

#include <string>
#include <vector>

#include "flo/detail/surface/loading.hpp"
#include "flo/errors.hpp"

namespace flo::detail {

/// Such as "genus 2 and 1 boundary loop".
inline std::string topology_text(const MeshInfo& info) {
  std::string text = info.components > 1 ? std::to_string(info.components) + " components, " : "";
  text += info.genus ? "genus " + std::to_string(*info.genus) : "no genus (it is non-manifold or one-sided)";
  return text + " and " + std::to_string(info.boundary_loops) +
         (info.boundary_loops == 1 ? " boundary loop" : " boundary loops");
}

template <class Backend>
MeshInfo inspect_loaded(Backend& backend, const LoadedMesh& mesh) {
  const std::vector<Vec3> positions = downloaded(backend, mesh.positions);
  std::vector<Face> faces;
  for (const Surface& surface : mesh.surfaces) {
    const std::vector<Index> source = downloaded(backend, surface.source_vertices);
    for (const Face& face : downloaded(backend, surface.connectivity.faces)) {
      faces.push_back({{source[face[0]], source[face[1]], source[face[2]]}});
    }
  }
  return inspect_mesh(MeshView{{&positions.front().x, static_cast<std::ptrdiff_t>(positions.size())},
                               {&faces.front()[0], static_cast<std::ptrdiff_t>(faces.size())}});
}

/// Throws InputError unless the mesh, once repaired, is one sphere with area.
template <class Backend>
void require_sphere(Backend& backend, const LoadedMesh& mesh) {
  if (mesh.surfaces.size() > 1 || (mesh.surfaces.size() == 1 && !mesh.surfaces.front().is_sphere())) {
    throw InputError("sphere needs one closed surface of genus 0, but the mesh has " +
                     topology_text(inspect_loaded(backend, mesh)) + "; flow takes any topology");
  }
  if (mesh.surfaces.empty() || !mesh.surfaces.front().has_area) {
    throw InputError("the mesh has no area, so it has no angles for sphere to keep");
  }
}

}  // namespace flo::detail
