#pragma once

#include <string>

#include "flo/io/detail/format.hpp"
#include "flo/io/detail/obj/appearance.hpp"
#include "flo/io/detail/obj/links.hpp"
#include "flo/io/detail/obj/read.hpp"
#include "flo/io/detail/obj/write.hpp"

namespace flo::detail::files {

inline void write_obj_outgoing(const Sink& sink, const Outgoing& outgoing) {
  warn_of_loss(!outgoing.source.face_colors.empty(), "OBJ", "the colours of faces", outgoing.warnings);
  if (!outgoing.is_rewrite) return write_obj(sink, outgoing.source, outgoing.positions, outgoing.warnings);
  const auto rewrite = [&](const Sink& to) {
    rewrite_obj(to, outgoing.source, outgoing.positions, outgoing.warnings);
  };
  if (!outgoing.changes_appearance() && outgoing.new_names.empty()) return rewrite(sink);
  std::string moved = collected(rewrite);
  if (!outgoing.new_names.empty()) moved = with_new_libraries(moved, outgoing.source, outgoing.new_names);
  if (outgoing.changes(Element::vertex, "color")) moved = without_polypaint(moved);
  ObjAppearanceWriter(outgoing, moved).write(sink);
}

inline constexpr Format obj_format = [] {
  Format format{"obj", "OBJ", read_obj, write_obj_outgoing, triangles_in_text};
  format.links = obj_links;
  return format;
}();

}  // namespace flo::detail::files
