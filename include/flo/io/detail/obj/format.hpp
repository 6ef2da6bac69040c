#pragma once

#include <string>

#include "flo/io/detail/format.hpp"
#include "flo/io/detail/obj/appearance.hpp"
#include "flo/io/detail/obj/read.hpp"
#include "flo/io/detail/obj/write.hpp"

namespace flo::detail::files {

inline void write_obj_draft(const Sink& sink, const Draft& draft) {
  warn_of_loss(!draft.source.face_colors.empty(), "OBJ", "the colours of faces", draft.warnings);
  if (!draft.is_rewrite) return write_obj(sink, draft.source, draft.positions, draft.warnings);
  const auto rewrite = [&](const Sink& to) {
    rewrite_obj(to, draft.source, draft.positions, draft.warnings);
  };
  if (!draft.changes_appearance()) return rewrite(sink);
  const std::string moved = collected(rewrite);
  ObjAppearanceWriter(draft, moved).write(sink);
}

constexpr Format obj_format() { return {"obj", "OBJ", read_obj, write_obj_draft, triangles_in_text}; }

}  // namespace flo::detail::files
