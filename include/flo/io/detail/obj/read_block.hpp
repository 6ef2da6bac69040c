#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <string>
#include <vector>

#include "flo/io/detail/statements.hpp"
#include "flo/io/detail/text_colors.hpp"

namespace flo::detail::files {

/// "fo" is an old name for it.

struct ObjCounts {
  std::int64_t vertices = 0;
  std::int64_t uvs = 0;
  std::int64_t normals = 0;
  std::int64_t faces = 0;
};

inline ObjCounts count_obj_statements(Scanner text) {
  ObjCounts counts;
  for (; text.more(); text.skip_line()) {
    const std::string_view keyword = text.word();
    if (keyword == "v") ++counts.vertices;
    if (keyword == "vt") ++counts.uvs;
    if (keyword == "vn") ++counts.normals;
    if (is_obj_face(keyword)) ++counts.faces;
  }
  return counts;
}

/// What a block holds that cannot go straight to its place in the source.
struct ObjPart {
  Polygons polygons;
  std::vector<Index> corner_uvs;
  std::vector<Index> corner_normals;
  TextColors colors;
  Flaws flaws;
};

class ObjBlockReader {
 public:
  ObjBlockReader(Source& source, const Scanner& file, const Block& block)
      : source_(source),
        text_(file.part(block.begin, block.end)),
        first_vertex_(block.first),
        vertices_(block.first),
        uvs_(block.first_uv),
        normals_(block.first_normal) {}

  ObjPart read(std::size_t face_count) && {
    part_.polygons.starts.reserve(face_count + 1);
    part_.polygons.vertices.reserve(3 * face_count);
    for (; text_.more(); text_.skip_line()) {
      const std::string_view keyword = text_.word();
      if (keyword == "v") {
        read_vertex();
      } else if (is_obj_face(keyword)) {
        read_face();
      } else if (keyword == "vt") {
        source_.uvs.values[uvs_++] = {read_uv(), text_.more_on_line() ? read_uv() : 0};
      } else if (keyword == "vn") {
        source_.normals.values[normals_++] = part_.flaws.normal(text_);
      } else {
        check_other(keyword);
      }
    }
    return std::move(part_);
  }

 private:
  /// Statements that flo does not know are kept, but a damaged vertex or face must not pass for one.
  void check_other(std::string_view keyword) {
    const auto is_letter = [](char c) { return lower(c) >= 'a' && lower(c) <= 'z'; };
    const auto is_plain = [&](char c) { return is_letter(c) || c == '_' || is_digit(c); };
    const auto is_control = [](unsigned char c) { return c < ' '; };
    std::string visible;
    std::copy_if(keyword.begin(), keyword.end(), std::back_inserter(visible),
                 [](unsigned char c) { return c < 0x80; });
    const char first = lower(visible[0]);
    const bool is_garbled = (first == 'v' || first == 'f') && !is_letter(visible[1]);
    const bool is_number = is_digit(first) || first == '-' || first == '+' || first == '.';
    const bool is_hidden = visible != keyword && (visible == "vt" || visible == "vn" || visible == "fo");
    if (is_garbled || is_number || is_hidden || std::any_of(keyword.begin(), keyword.end(), is_control))
      text_.fail(quote(keyword) + " is not an OBJ statement such as \"v\" or \"f\"; start a comment with #");
    if (!is_letter(keyword[0]) || !std::all_of(keyword.begin(), keyword.end(), is_plain))
      part_.flaws.note(text_, "this is no OBJ statement, and is taken as a comment");
    if (keyword == "surf" || keyword == "call")
      part_.flaws.note(text_, "free-form surfaces and called files are not read, and do not move");
  }

  double read_uv() { return part_.flaws.uv(text_, text_.optional_number().value_or(NAN)); }

  void read_vertex() {
    for (int k = 0; k < 3; ++k) source_.positions(vertices_, k) = text_.number();
    if (text_.more_on_line()) read_color();
    ++vertices_;
  }

  void read_color() {
    Extras extras;
    while (text_.more_on_line()) {
      extras.read_one(text_);
      if (text_.last().back() == 'v' || text_.last() == "f")
        text_.fail("another statement starts within this line; put it on a line of its own");
    }
    if (extras.count >= 3) {
      part_.colors.set(vertices_ - first_vertex_, extras, text_, part_.flaws);
    } else if (!std::isfinite(extras.values[0] + extras.values[1])) {
      part_.flaws.note(text_, "what follows the coordinates is not a finite number, and is ignored");
    }
  }

  /// A face has texture coordinates, or normals, at all of its corners or at none.
  struct References {
    std::int64_t given = 0;
    std::int64_t sound = 0;

    [[nodiscard]] bool is_partial(std::int64_t corners) const { return given > 0 && given < corners; }
  };

  void read_face() {
    Polygons& polygons = part_.polygons;
    std::int64_t size = 0;
    References uvs;
    References normals;
    for (; text_.more_on_line(); ++size) {
      if (size > max_triangles) check_limit(size, max_triangles, "triangles");
      const std::size_t start = text_.offset();
      polygons.vertices.push_back(read_vertex_index());
      read_reference(uvs_, source_.uvs.values.size(), uvs, part_.corner_uvs);
      read_reference(normals_, source_.normals.values.size(), normals, part_.corner_normals);
      if (polygons.vertices.back() < 0 || !text_.at_word_end())
        text_.part(start, source_.bytes.size()).fail_expecting("a corner such as 7, 7/2, 7//3 or 7/2/3");
    }
    if (size < 3) text_.fail(too_few_corners(size));
    if (text_.at_file_end() && (uvs.is_partial(size) || normals.is_partial(size)))
      text_.fail("the corners of this face differ in form; the line may be cut short");
    drop_unless_whole(uvs, size, part_.corner_uvs,
                      "a corner names no \"vt\" line of the file, so this face has no texture coordinates");
    drop_unless_whole(normals, size, part_.corner_normals,
                      "a corner names no \"vn\" line of the file, so this face has no normals");
    polygons.starts.push_back(polygons.corner_count());
  }

  void drop_unless_whole(References references, std::int64_t size, std::vector<Index>& of_corner,
                         const char* flaw) {
    if (references.given == 0 || references.sound == size) return;
    part_.flaws.note(text_, flaw);
    if (!of_corner.empty()) std::fill(of_corner.end() - size, of_corner.end(), -1);
  }

  /// From 0. A negative index counts back from the lines so far.
  static std::uint64_t place_of(std::int64_t written, Index so_far) {
    return written < 0 ? so_far + written : written - 1;
  }

  void read_reference(Index so_far, std::size_t total, References& references,
                      std::vector<Index>& of_corner) {
    std::int64_t written = 0;
    const bool is_given = text_.take('/') && text_.take_number(written);
    const bool is_sound = place_of(written, so_far) < total;
    references.given += is_given ? 1 : 0;
    references.sound += is_sound ? 1 : 0;
    if (total > 0) of_corner.push_back(is_sound ? static_cast<Index>(place_of(written, so_far)) : -1);
  }

  /// -1 where there is none.
  Index read_vertex_index() {
    std::int64_t written = 0;
    if (!text_.take_number(written)) return -1;
    const std::uint64_t place = place_of(written, vertices_);
    if (place >= static_cast<std::uint64_t>(source_.vertex_count()))
      fail_range(written, written < 0 ? vertices_ : source_.vertex_count());
    return static_cast<Index>(place);
  }

  [[noreturn]] void fail_range(std::int64_t written, Index available) const {
    text_.fail("index " + std::to_string(written) + " is out of range: the file has " +
               std::to_string(available) + " \"v\" lines" +
               (written < 0 ? " before this one" : ", numbered from 1"));
  }

  Source& source_;
  Scanner text_;
  ObjPart part_;
  Index first_vertex_;
  Index vertices_;
  Index uvs_;
  Index normals_;
};

}  // namespace flo::detail::files
