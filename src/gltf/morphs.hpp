#pragma once

// What morph targets add to a mesh at their default weights, which is how a viewer first shows it.

#include <string>

#include "accessor.hpp"
#include "scene.hpp"

namespace flo::detail::gltf {

/// For an attribute of `rows` vectors. It has no rows where nothing is added. `instance` may be null.
inline Table morph_offsets(const Document& document, const Part& mesh, const Instance* instance,
                           const Part& primitive, const char* attribute, std::size_t rows) {
  Table offsets;
  if (!primitive["targets"]) return offsets;
  const Part node = document.root()["nodes"].item(instance != nullptr ? instance->node : SIZE_MAX);
  const Part weights = node["weights"] ? node["weights"] : mesh["weights"];
  for (std::size_t k = 0; k < weights.size(); ++k) {
    const double weight = weights.item(k).number_or(0);
    if (weight == 0 || !primitive["targets"].item(k)[attribute]) continue;
    const Part accessor = primitive["targets"].item(k)[attribute].follow("accessors");
    if (accessor["count"].whole() != rows)
      accessor.fail(text("it has ", accessor["count"].whole(), " rows for ", rows, " vertices"));
    const Table target = read_table(document, accessor, 3, 3, /*is_kept=*/false);
    offsets.values.resize(3 * rows);
    for (std::size_t i = 0; i < offsets.values.size(); ++i) offsets.values[i] += weight * target.values[i];
  }
  return offsets;
}

inline Vec3 morphed(Vec3 stored, const Table& offsets, std::size_t row) {
  return offsets.values.empty() ? stored : stored + offsets.vector(row);
}

inline Vec3 unmorphed_point(Vec3 shown, const Table& offsets, std::size_t row) {
  return offsets.values.empty() ? shown : shown - offsets.vector(row);
}

/// The unit vector that the offset turns into the direction `shown`, or as near to it as can be.
inline Vec3 unmorphed_normal(Vec3 shown, const Table& offsets, std::size_t row) {
  if (offsets.values.empty()) return shown;
  const Vec3 offset = offsets.vector(row);
  const double along = dot(shown, offset);
  return normalized((along + std::sqrt(greater(1 + along * along - dot(offset, offset), 0.0))) * shown -
                    offset);
}

}  // namespace flo::detail::gltf
