#include "commands.hpp"
#include "flo/inspect.hpp"
#include "outcome.hpp"
#include "read_mesh.hpp"
#include "text.hpp"

namespace flo::cli {
namespace {

/// In the file's terms: a triangle is named by the face that it was cut from.
Json places_of(const Defect& defect, const io::Mesh& mesh) {
  const std::string element = words_of(defect.kind).element;
  Json places = Json::array();
  for (const auto& place : defect.places) {
    const Json named = element == "edge"       ? Json(place)
                       : element == "triangle" ? Json(mesh.face_of(place[0]))
                                               : Json(place[0]);
    if (places.empty() || places.back() != named) places.push_back(named);
  }
  return places;
}

std::string element_of(const Defect& defect) {
  const std::string element = words_of(defect.kind).element;
  return element == "triangle" ? "face" : element;
}

std::string describe(const Defect& defect, const Json& places) {
  std::string line = text(flo::describe(defect), ", at ", element_of(defect), " ");
  for (const Json& place : places) {
    if (&place != &places.front()) line += ", ";
    line += place.is_array() ? text(place[0], "-", place[1]) : text(place);
  }
  return defect.count > static_cast<std::int64_t>(defect.places.size()) ? line + ", ..." : line;
}

Json genus_json(std::optional<Index> genus) { return genus ? Json(*genus) : Json(); }

std::string box_text(const std::array<double, 3>& low, const std::array<double, 3>& high) {
  return text(high[0] - low[0], " x ", high[1] - low[1], " x ", high[2] - low[2], ", from (", low[0], ", ",
              low[1], ", ", low[2], ")");
}

std::string welded_text(const WeldedInfo& welded) {
  return text("jobs join ", welded.joined_vertices,
              " of the vertices to others along seams, which gives components ", welded.components,
              ", genus ", welded.genus ? text(*welded.genus) : "undefined", ", boundary loops ",
              welded.boundary_loops);
}

}  // namespace

Outcome run_info(const Arguments& arguments, Console& console) {
  const io::Mesh mesh = read_mesh(arguments.input, arguments, console);
  const MeshInfo info = inspect(mesh.positions, mesh.triangles);
  Json json;
  Rows rows;
  const auto add = [&](const std::string& key, const Json& value, const std::string& shown) {
    json[key] = value;
    rows.emplace_back(with_spaces(key), shown);
  };
  const auto add_number = [&](const std::string& key, auto value) { add(key, value, text(value)); };
  add_number("vertices", info.vertices);
  add_number("stored_vertices", mesh.stored_vertex_count());
  if (json["stored_vertices"] == json["vertices"]) rows.pop_back();
  add_number("faces", mesh.face_count());
  add_number("triangles", info.triangles);
  add_number("area", info.area);
  add_number("mean_edge_length", info.mean_edge_length);
  const auto& [low, high] = info.bounding_box;
  add("bounding_box", {{"min", low}, {"max", high}}, box_text(low, high));
  add_number("components", info.components);
  add("genus", genus_json(info.genus),
      info.genus ? text(*info.genus) : "undefined: the mesh is non-manifold or one-sided");
  add_number("boundary_loops", info.boundary_loops);
  const WeldedInfo& welded = info.welded;
  add("welded",
      {{"joined_vertices", welded.joined_vertices},
       {"components", welded.components},
       {"genus", genus_json(welded.genus)},
       {"boundary_loops", welded.boundary_loops}},
      welded_text(welded));
  if (welded.joined_vertices == 0) rows.pop_back();
  add_number("self_intersections", info.self_intersections);

  json["defects"] = Json::object();
  for (const Defect& defect : info.defects) {
    const Json places = places_of(defect, mesh);
    json["defects"][words_of(defect.kind).key] = {
        {"count", defect.count}, {"element", element_of(defect)}, {"places", places}};
    rows.emplace_back(&defect == &info.defects.front() ? "defects" : "", describe(defect, places));
  }
  if (info.defects.empty()) rows.emplace_back("defects", "none");
  json["warnings"] = console.warnings();
  return {json, table(rows)};
}

}  // namespace flo::cli
