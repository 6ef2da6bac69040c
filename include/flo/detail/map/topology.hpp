#pragma once

#include <string>

#include "flo/detail/surface/loading.hpp"
#include "flo/types/errors.hpp"

namespace flo::detail {

/// Such as "genus 2 and 1 boundary loop".
inline std::string topology_text(const MeshInfo& info) {
  std::string text = info.components > 1 ? std::to_string(info.components) + " components, " : "";
  text += info.genus ? "genus " + std::to_string(*info.genus) : "no genus (it is non-manifold or one-sided)";
  return text + " and " + std::to_string(info.boundary_loops) +
         (info.boundary_loops == 1 ? " boundary loop" : " boundary loops");
}

/// Throws InputError unless the mesh, once repaired, is one sphere with area.
template <class Backend>
void require_sphere(Backend& backend, const LoadedMesh& mesh, const std::string& job = "sphere") {
  if (mesh.surfaces.size() > 1 || (mesh.surfaces.size() == 1 && !mesh.surfaces.front().is_sphere())) {
    throw InputError(job + " needs one closed surface of genus 0, but the mesh has " +
                     topology_text(inspect_mesh(on_host(backend, mesh).view())) +
                     (job == "sphere" ? "; flow takes any topology" : ""));
  }
  if (mesh.surfaces.empty() || !mesh.surfaces.front().has_area) {
    throw InputError("the mesh has no area, so it has no angles for " + job + " to keep");
  }
}

}  // namespace flo::detail
