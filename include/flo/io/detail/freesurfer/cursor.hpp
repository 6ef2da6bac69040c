#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "flo/io/detail/binary.hpp"
#include "flo/io/detail/source.hpp"

namespace flo::detail::files {

inline constexpr std::string_view freesurfer_triangles = "\xff\xff\xfe";
inline constexpr std::string_view freesurfer_quads = "\xff\xff\xfd";
inline constexpr std::string_view freesurfer_values = "\xff\xff\xff";

inline bool starts_with(std::string_view bytes, std::string_view mark) {
  return bytes.substr(0, mark.size()) == mark;
}

/// Reads FreeSurfer's big-endian numbers in order. `what` names them if the file ends too soon.
class Cursor {
 public:
  explicit Cursor(std::string_view bytes, std::size_t offset = 0)
      : bytes_(bytes), offset_(std::min(offset, bytes.size())) {}

  [[nodiscard]] std::size_t offset() const { return offset_; }
  [[nodiscard]] std::string_view rest() const { return bytes_.substr(offset_); }

  std::string_view take(std::uint64_t size, std::string_view what) {
    if (size > rest().size()) {
      throw InputError("the file is cut short: it has " + std::to_string(bytes_.size()) + " bytes, but " +
                       std::string(what) + " would end at byte " + std::to_string(offset_ + size));
    }
    offset_ += size;
    return bytes_.substr(offset_ - size, size);
  }

  template <class Number>
  Number number(std::string_view what) {
    return load<Number>(take(sizeof(Number), what).data(), ByteOrder::big);
  }

  Index count(const char* things, Index limit = max_vertices) {
    const auto value = number<std::int32_t>(std::string("the number of ") + things);
    if (value < 0) throw InputError("the file claims " + std::to_string(value) + ' ' + things);
    check_limit(value, limit, things);
    return value;
  }

 private:
  std::string_view bytes_;
  std::size_t offset_;
};

}  // namespace flo::detail::files
