#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "flo/types/view.hpp"

namespace flo {

enum class DefectKind {
  slivers,                ///< Triangles that have area, and an angle under 5 degrees.
  zero_area_faces,        ///< Including triangles that name a vertex twice.
  repeated_faces,         ///< Every copy after the first, in either winding.
  coincident_vertices,    ///< Every referenced vertex at exactly the position of an earlier one.
  unreferenced_vertices,  ///< Vertices in no triangle.
  clashing_edges,         ///< Edges whose two triangles wind in opposite ways.
  non_manifold_edges,     ///< Edges with more than two triangles.
  non_manifold_vertices,  ///< Vertices where separate fans touch, away from non-manifold edges.
};

struct Defect {
  DefectKind kind = DefectKind::slivers;
  std::int64_t count = 0;
  /// The first few: {triangle, -1}, {vertex, -1}, or an edge's two vertices.
  std::vector<std::array<Index, 2>> places;
};

struct DefectWords {
  /// The enumerator's name.
  const char* key;
  /// As in "1 sliver" and "9 slivers".
  const char* one;
  const char* many;
  /// What a Defect's places are: "triangle", "vertex" or "edge".
  const char* element;
};

inline DefectWords words_of(DefectKind kind) {
  switch (kind) {
    case DefectKind::slivers:
      return {"slivers", "sliver", "slivers", "triangle"};
    case DefectKind::zero_area_faces:
      return {"zero_area_faces", "zero-area face", "zero-area faces", "triangle"};
    case DefectKind::repeated_faces:
      return {"repeated_faces", "repeated face", "repeated faces", "triangle"};
    case DefectKind::coincident_vertices:
      return {"coincident_vertices", "coincident vertex", "coincident vertices", "vertex"};
    case DefectKind::unreferenced_vertices:
      return {"unreferenced_vertices", "unreferenced vertex", "unreferenced vertices", "vertex"};
    case DefectKind::clashing_edges:
      return {"clashing_edges", "edge with clashing winding", "edges with clashing winding", "edge"};
    case DefectKind::non_manifold_edges:
      return {"non_manifold_edges", "non-manifold edge", "non-manifold edges", "edge"};
    case DefectKind::non_manifold_vertices:
      break;
  }
  return {"non_manifold_vertices", "non-manifold vertex", "non-manifold vertices", "vertex"};
}

/// Such as "9 slivers".
inline std::string describe(const Defect& defect) {
  const DefectWords words = words_of(defect.kind);
  return std::to_string(defect.count) + " " + (defect.count == 1 ? words.one : words.many);
}

}  // namespace flo
