#pragma once

// Puts new colours or texture coordinates into an OBJ, and keeps its groups, materials and comments.

#include <algorithm>
#include <string_view>

#include "flo/io/detail/format.hpp"
#include "flo/io/detail/obj/read_block.hpp"
#include "flo/io/detail/obj/write.hpp"
#include "flo/io/detail/scanner.hpp"

namespace flo::detail::files {

class ObjAppearanceWriter {
 public:
  ObjAppearanceWriter(const Outgoing& outgoing, std::string_view bytes)
      : outgoing_(outgoing), bytes_(bytes), text_(bytes), splicer_(bytes.data(), out_) {}

  void write(const Sink& sink) {
    const bool has_new_colors = outgoing_.changes(Element::vertex, "color");
    const bool has_new_uvs = outgoing_.changes(Element::corner, "uv");
    for (; text_.more(); text_.skip_line()) {
      const std::string_view keyword = text_.word();
      if (keyword == "v" && has_new_colors) replace_color();
      if (!has_new_uvs) continue;
      if (keyword == "vt") remove_statement(keyword);
      if (is_obj_face(keyword) && corner_ == 0) insert_uvs(keyword);
      if (is_obj_face(keyword) || keyword == "l") replace_uv_indices(keyword != "l");
    }
    splicer_.copy_up_to(bytes_.data() + bytes_.size());
    sink(out_.bytes());
  }

 private:
  void replace_color() {
    for (int k = 0; k < 3; ++k) text_.word();
    const std::size_t begin = text_.offset();
    std::size_t end = begin;
    while (!text_.word().empty()) end = text_.offset();
    write_obj_color(outgoing_.source, vertex_++, splicer_.replace(bytes_.substr(begin, end - begin)));
  }

  void remove_statement(std::string_view keyword) {
    Scanner rest = text_;
    rest.skip_line();
    splicer_.replace({keyword.data(), rest.offset() - (text_.offset() - keyword.size())});
  }

  void insert_uvs(std::string_view keyword) {
    const std::string_view line_break = line_break_of(bytes_);
    Buffer& out = splicer_.replace(keyword.substr(0, 0));
    for (const Uv& uv : outgoing_.source.uvs.values) out.text("vt").spaced(uv[0], uv[1]).text(line_break);
  }

  /// A line loses its indices, since the coordinates that they named are gone.
  void replace_uv_indices(bool is_face) {
    const Attribute<Uv>& uvs = outgoing_.source.uvs;
    for (std::string_view word = text_.word(); !word.empty(); word = text_.word()) {
      const std::size_t first = std::min(word.find('/'), word.size());
      const std::size_t second = std::min(word.find('/', first + 1), word.size());
      Buffer& out = splicer_.replace(word.substr(first, second - first));
      const bool has_uv = is_face && !uvs.empty();
      if (has_uv || second < word.size()) out.text("/");
      if (has_uv) out.number(uvs.of_corner[corner_] + 1);
      if (is_face) ++corner_;
    }
  }

  const Outgoing& outgoing_;
  std::string_view bytes_;
  Buffer out_;
  Scanner text_;
  Splicer splicer_;
  Index vertex_ = 0;
  Index corner_ = 0;
};

}  // namespace flo::detail::files
