#include "commands.hpp"
#include "flo/compare.hpp"
#include "outcome.hpp"
#include "read_mesh.hpp"
#include "text.hpp"

namespace flo::cli {

Outcome run_compare(const Arguments& arguments, Console& console) {
  const io::Mesh before = read_mesh(arguments.input, arguments, console);
  const io::Mesh after = read_mesh(arguments.after, arguments, console);
  const Comparison figures =
      compare(before.positions, io::matching_positions(before, after), before.triangles);
  const Json json{{"energy_before", figures.energy_before},
                  {"energy", figures.energy},
                  {"distortion", figures.distortion},
                  {"distortion_max", figures.distortion_max},
                  {"area_distortion", figures.area_distortion},
                  {"area_ratio", figures.area_ratio},
                  {"volume_ratio", figures.volume_ratio},
                  {"moved_in_edges", figures.moved_in_edges},
                  {"off_sphere", figures.off_sphere},
                  {"facing_centre", figures.facing_centre},
                  {"self_intersections_before", figures.self_intersections_before},
                  {"self_intersections", figures.self_intersections}};
  Rows rows;
  for (const auto& [key, value] : json.items()) {
    rows.emplace_back(key, value.is_number_float() ? text(value.get<double>()) : text(value));
  }
  return {json, table(rows)};
}

}  // namespace flo::cli
