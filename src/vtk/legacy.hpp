#pragma once

// The words of the legacy format, .vtk, which is text or binary.

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "dataset.hpp"

namespace flo::detail::vtk {

/// The first of each type is the one that flo writes.
inline constexpr std::array<std::pair<std::string_view, Scalar>, 24> legacy_types{
    {{"signed_char", Scalar::int8},
     {"unsigned_char", Scalar::uint8},
     {"short", Scalar::int16},
     {"unsigned_short", Scalar::uint16},
     {"int", Scalar::int32},
     {"unsigned_int", Scalar::uint32},
     {"vtktypeint64", Scalar::int64},
     {"vtktypeuint64", Scalar::uint64},
     {"float", Scalar::float32},
     {"double", Scalar::float64},
     {"string", Scalar::string},
     {"char", Scalar::int8},
     {"long", Scalar::int64},
     {"unsigned_long", Scalar::uint64},
     {"vtkidtype", Scalar::int32},
     {"vtktypeint8", Scalar::int8},
     {"vtktypeuint8", Scalar::uint8},
     {"vtktypeint16", Scalar::int16},
     {"vtktypeuint16", Scalar::uint16},
     {"vtktypeint32", Scalar::int32},
     {"vtktypeuint32", Scalar::uint32},
     {"vtktypefloat32", Scalar::float32},
     {"vtktypefloat64", Scalar::float64},
     {"bit", Scalar::uint8}}};

inline constexpr std::array<std::string_view, 4> list_keywords{"VERTICES", "LINES", "POLYGONS",
                                                               "TRIANGLE_STRIPS"};
/// In the order of the roles.
inline constexpr std::array<std::string_view, 7> role_keywords{
    "SCALARS", "VECTORS", "NORMALS", "TEXTURE_COORDINATES", "TENSORS", "GLOBAL_IDS", "PEDIGREE_IDS"};

/// A name or a string spells the bytes that would end a word as %XX.
inline std::string percent_decoded(std::string_view word) {
  std::string plain;
  for (std::size_t at = 0; at < word.size(); ++at) {
    std::uint8_t byte = 0;
    const char* digits = word.data() + at + 1;
    const bool is_spelt = word[at] == '%' && at + 2 < word.size() &&
                          std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    plain += is_spelt ? static_cast<char>(byte) : word[at];
    if (is_spelt) at += 2;
  }
  return plain;
}

inline std::string percent_encoded(std::string_view plain) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string word;
  for (const char c : plain) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain =
        byte > ' ' && byte <= '~' && std::string_view("\"%#\\").find(c) == std::string_view::npos;
    word += is_plain ? std::string(1, c) : std::string{'%', digits[byte / 16], digits[byte % 16]};
  }
  return word;
}

}  // namespace flo::detail::vtk
