#pragma once

#include <string>

#include "flo/io/detail/format.hpp"
#include "flo/io/detail/obj/appearance.hpp"
#include "flo/io/detail/obj/links.hpp"
#include "flo/io/detail/obj/read.hpp"
#include "flo/io/detail/obj/write.hpp"

namespace flo::detail::files {

inline void write_obj_draft(const Sink& sink, const Draft& draft) {
  warn_of_loss(!draft.source.face_colors.empty(), "OBJ", "the colours of faces", draft.warnings);
  if (!draft.is_rewrite) return write_obj(sink, draft.source, draft.positions, draft.warnings);
  const auto rewrite = [&](const Sink& to) {
    rewrite_obj(to, draft.source, draft.positions, draft.warnings);
  };
  if (!draft.changes_appearance() && draft.new_names.empty()) return rewrite(sink);
  std::string moved = collected(rewrite);
  if (!draft.new_names.empty()) moved = with_new_libraries(moved, draft.source, draft.new_names);
  if (draft.changes(Element::vertex, "color")) moved = without_polypaint(moved);
  ObjAppearanceWriter(draft, moved).write(sink);
}

inline constexpr Format obj_format = [] {
  Format format{"obj", "OBJ", read_obj, write_obj_draft, triangles_in_text};
  format.links = obj_links;
  return format;
}();

}  // namespace flo::detail::files
