#pragma once

#include <cstdint>
#include <string>

#include "flo/io/detail/conversion.hpp"
#include "flo/io/detail/stl/read.hpp"

namespace flo::detail::files {

inline void check_floats_suffice(const Source& source, const Coordinates& positions, Warnings& warnings) {
  if (!fits_float(positions.cwiseAbs().maxCoeff())) {
    throw InputError("a coordinate is too large for STL's single precision; write PLY, OBJ or OFF");
  }
  warn_of_crushing("STL", count_crushed(source, positions), warnings);
}

inline Vec3 facet_normal(const Source& source, const Coordinates& positions, Index facet) {
  const Vec3 normal = normalized(triangle_vector(source, positions, facet));
  return is_finite(normal) ? normal : Vec3{0, 0, 0};
}

inline void write_stl_vector(Vec3 vector, Buffer& out) {
  for (const double value : components(vector)) out.binary(static_cast<float>(value));
}

inline bool has_moved(const Source& source, const Coordinates& positions, Index vertex) {
  return !same_bits(point(source.positions, vertex), point(positions, vertex));
}

inline bool facet_has_moved(const Source& source, const Coordinates& positions, Index facet) {
  const auto moved = [&](int k) { return has_moved(source, positions, source.vertex(facet, k)); };
  return moved(0) || moved(1) || moved(2);
}

inline void rewrite_binary_stl(const Sink& sink, const Source& source, const Coordinates& positions,
                               Warnings& warnings) {
  check_floats_suffice(source, positions, warnings);
  // The count may have been wrong.
  const std::string_view header = std::string_view(source.bytes).substr(0, stl_header_bytes);
  Buffer mended;
  mended.text(header.substr(0, stl_title_bytes)).binary(source.polygons.count());
  sink(positions == source.positions ? header : mended.bytes());
  write_edited(sink, source, stl_header_bytes, [&](const Block& block, Splicer& splicer) {
    for (Index facet = block.first; stl_facet_offset(facet) < block.end; ++facet) {
      const auto replace = [&](int slot, Vec3 vector) {
        const char* at = source.bytes.data() + stl_facet_offset(facet) + slot * stl_vector_bytes;
        write_stl_vector(vector, splicer.replace({at, stl_vector_bytes}));
      };
      if (facet_has_moved(source, positions, facet)) replace(0, facet_normal(source, positions, facet));
      for (int k = 0; k < 3; ++k) {
        const Index vertex = source.vertex(facet, k);
        if (has_moved(source, positions, vertex)) replace(k + 1, point(positions, vertex));
      }
    }
  });
}

inline void rewrite_text_stl(const Sink& sink, const Source& source, const Coordinates& positions) {
  const Scanner file(source.bytes);
  write_edited(sink, source, 0, [&](const Block& block, Splicer& splicer) {
    StlWalker walker(file.part(block.begin, block.end));
    Scanner& text = walker.text;
    const auto pass = [&](bool replaces, Vec3 vector) {
      for (const double value : components(vector)) {
        const std::string_view word = text.word();
        if (replaces) splicer.replace(word).number(value);
      }
    };
    for (Index facet = block.first; text.more() && walker.enter_facet(); ++facet) {
      walker.pass_facet(
          [&] { pass(facet_has_moved(source, positions, facet), facet_normal(source, positions, facet)); },
          [&](int k) {
            const Index vertex = source.vertex(facet, k);
            pass(has_moved(source, positions, vertex), point(positions, vertex));
          });
    }
  });
}

inline void write_stl(const Sink& sink, const Source& source, const Coordinates& positions,
                      Warnings& warnings) {
  check_floats_suffice(source, positions, warnings);
  std::string title = "binary STL written by flo" + (source.space.empty() ? "" : ". " + source.space);
  title.resize(stl_title_bytes, '\0');
  const Index facets = source.polygons.triangle_count();
  sink(Buffer().text(title).binary(facets).bytes());
  write_rows(sink, facets, [&](Index facet, Buffer& out) {
    write_stl_vector(facet_normal(source, positions, facet), out);
    for (int k = 0; k < 3; ++k) write_stl_vector(point(positions, source.vertex(facet, k)), out);
    out.binary(std::uint16_t{0});
  });
}

}  // namespace flo::detail::files
