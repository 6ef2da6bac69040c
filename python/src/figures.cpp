#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include "arrays.hpp"
#include "flo/compare.hpp"
#include "flo/inspect.hpp"

namespace flo::python {
namespace {

nb::dict compare_arrays(const AnyArray& before, const AnyArray& after, const AnyArray& F) {
  const Rows<double> from(before, "before");
  const Rows<double> to(after, "after");
  const Rows<Index> triangles(F, "F");
  const Comparison figures = without_gil([&] { return compare({from.view(), triangles.view()}, to.view()); });
  nb::dict fields;
  fields["energy_before"] = figures.energy_before;
  fields["energy"] = figures.energy;
  fields["distortion"] = figures.distortion;
  fields["distortion_max"] = figures.distortion_max;
  fields["area_distortion"] = figures.area_distortion;
  fields["area_ratio"] = figures.area_ratio;
  fields["volume_ratio"] = figures.volume_ratio;
  fields["moved_in_edges"] = figures.moved_in_edges;
  fields["off_sphere"] = figures.off_sphere;
  fields["facing_centre"] = figures.facing_centre;
  fields["self_intersections_before"] = figures.self_intersections_before;
  fields["self_intersections"] = figures.self_intersections;
  return fields;
}

nb::dict inspect_arrays(const MeshArrays& mesh) {
  const MeshInfo info = without_gil([&] { return inspect(mesh.view()); });
  nb::list defects;
  for (const Defect& defect : info.defects) {
    const DefectWords words = words_of(defect.kind);
    defects.append(nb::make_tuple(words.key, defect.count, words.element, defect.places));
  }
  nb::dict fields;
  fields["vertices"] = info.vertices;
  fields["triangles"] = info.triangles;
  fields["area"] = info.area;
  fields["components"] = info.components;
  fields["genus"] = info.genus;
  fields["boundary_loops"] = info.boundary_loops;
  fields["defects"] = defects;
  fields["mean_edge_length"] = info.mean_edge_length;
  fields["bounding_box"] = info.bounding_box;
  fields["self_intersections"] = info.self_intersections;
  const WeldedInfo& welded = info.welded;
  fields["welded"] =
      nb::make_tuple(welded.joined_vertices, welded.components, welded.genus, welded.boundary_loops);
  return fields;
}

}  // namespace

/// Both take arrays in the host's memory only.
void bind_figures(nb::module_& module) {
  module.def("compare", compare_arrays);
  module.def("inspect", inspect_arrays);
}

}  // namespace flo::python
