#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

#include "flo/io/detail/flaws.hpp"
#include "flo/io/detail/ply/header.hpp"

namespace flo::detail::files {

/// The values of a text PLY, one row to a line.
class PlyTextCursor {
 public:
  explicit PlyTextCursor(const Scanner& text) : text_(text) {}

  [[nodiscard]] std::size_t offset() const { return text_.offset(); }
  [[nodiscard]] std::size_t remaining() const { return text_.remaining(); }
  [[nodiscard]] std::string_view last() const { return text_.last(); }
  bool more() { return text_.more(); }

  void start_row(const PlyElement& element, std::int64_t row) {
    if (text_.more()) return;
    fail("the file ends after " + std::to_string(row) + " of the " + std::to_string(element.count) +
         " rows of element " + quote(element.name) + "; it is cut short, or the count is wrong");
  }
  /// A coordinate, an index or a count.
  double needed_value(PlyType /*type*/) { return text_.any_number(); }
  double value(PlyType type) {
    // A missing word would shift the coordinates that follow it.
    if (!text_.more_on_line()) return needed_value(type);
    return flaws_.number(text_, "a property is not a number, and is taken as NaN");
  }
  void report_flaws(Source& source) const { flaws_.report(source); }
  void skip(PlyType /*type*/) { text_.word(); }
  void end_row() {
    if (text_.more_on_line()) text_.fail_expecting("no more values than the header lists");
  }
  [[noreturn]] void fail(const std::string& cause) const { text_.fail(cause); }

 private:
  Scanner text_;
  Flaws flaws_;
};

/// The values of a binary PLY.
class PlyBinaryCursor {
 public:
  PlyBinaryCursor(std::string_view file, std::size_t begin, std::size_t end, ByteOrder order)
      : file_(file.data()), at_(file_ + begin), end_(file_ + end), last_(at_), order_(order) {}

  [[nodiscard]] std::size_t offset() const { return static_cast<std::size_t>(at_ - file_); }
  [[nodiscard]] std::size_t remaining() const { return static_cast<std::size_t>(end_ - at_); }
  [[nodiscard]] std::string_view last() const { return {last_, static_cast<std::size_t>(at_ - last_)}; }
  [[nodiscard]] bool more() const { return at_ != end_; }
  [[nodiscard]] const char* position() const { return at_; }
  [[nodiscard]] ByteOrder order() const { return order_; }

  void start_row(const PlyElement& element, std::int64_t row) {
    element_ = element.name;
    row_ = row;
  }

  double needed_value(PlyType type) { return value(type); }
  void report_flaws(Source& /*source*/) const {}

  double value(PlyType type) {
    switch (type) {
      case PlyType::int8:
        return take<std::int8_t>();
      case PlyType::uint8:
        return take<std::uint8_t>();
      case PlyType::int16:
        return take<std::int16_t>();
      case PlyType::uint16:
        return take<std::uint16_t>();
      case PlyType::int32:
        return take<std::int32_t>();
      case PlyType::uint32:
        return take<std::uint32_t>();
      case PlyType::int64:
        return take<std::int64_t>();
      case PlyType::uint64:
        return take<std::uint64_t>();
      case PlyType::float32:
        return take<float>();
      default:
        return take<double>();
    }
  }

  void advance(std::size_t size) {
    if (size > remaining()) fail_at_end();
    last_ = at_;
    at_ += size;
  }

  void skip(PlyType type) { advance(size_of(type)); }
  void end_row() {}

  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError("element " + quote(element_) + ' ' + std::to_string(row_) + ": " + cause);
  }

 private:
  [[noreturn]] void fail_at_end() const { fail("the file ends here; it is cut short, or a count is wrong"); }

  template <class Number>
  double take() {
    advance(sizeof(Number));
    return static_cast<double>(load<Number>(last_, order_));
  }

  const char* file_;
  const char* at_;
  const char* end_;
  const char* last_;
  ByteOrder order_;
  std::string_view element_;
  std::int64_t row_ = 0;
};

/// Calls use(cursor) with the right kind of cursor for the bytes in [begin, end).
template <class Use>
void with_ply_cursor(const PlyHeader& header, std::string_view file, std::size_t begin, std::size_t end,
                     const Use& use) {
  if (header.is_text) {
    PlyTextCursor cursor(Scanner(file).part(begin, end));
    use(cursor);
  } else {
    PlyBinaryCursor cursor(file, begin, end, header.order);
    use(cursor);
  }
}

template <class Cursor>
Index read_ply_list_size(Cursor& cursor, const PlyProperty& list) {
  const double size = cursor.needed_value(list.count_type);
  if (size >= 0 && size <= max_triangles && static_cast<Index>(size) == size) return static_cast<Index>(size);
  cursor.fail("the length of list " + quote(list.name) + " is negative, fractional or past the limit");
}

/// Calls on_scalar(place, property) or on_list(place, property, size), which must pass the values.
template <class Cursor, class OnScalar, class OnList>
void walk_ply_row(Cursor& cursor, const PlyElement& element, std::int64_t row, const OnScalar& on_scalar,
                  const OnList& on_list) {
  cursor.start_row(element, row);
  int place = 0;
  for (const PlyProperty& property : element.properties) {
    if (property.is_list) {
      on_list(place, property, read_ply_list_size(cursor, property));
    } else {
      on_scalar(place, property);
    }
    ++place;
  }
  cursor.end_row();
}

template <class Cursor>
void pass_ply_list(Cursor& cursor, const PlyProperty& list, Index size) {
  for (Index i = 0; i < size; ++i) cursor.value(list.type);
}

/// Reads a row's scalars into `values`, by their place, and passes its lists. The needed ones must be
/// numbers.
template <class Cursor>
void read_ply_scalars(Cursor& cursor, const PlyElement& element, std::int64_t row,
                      std::vector<double>& values, std::array<int, 3> needed = {-1, -1, -1}) {
  walk_ply_row(
      cursor, element, row,
      [&](int place, const PlyProperty& scalar) {
        const bool is_needed = place == needed[0] || place == needed[1] || place == needed[2];
        values[place] = is_needed ? cursor.needed_value(scalar.type) : cursor.value(scalar.type);
      },
      [&](int /*place*/, const PlyProperty& list, Index size) { pass_ply_list(cursor, list, size); });
}

}  // namespace flo::detail::files
