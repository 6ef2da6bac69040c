#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "flo/io/detail/decimal.hpp"
#include "flo/io/detail/encoding.hpp"
#include "flo/types/errors.hpp"

namespace flo::detail::files {

inline char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

inline bool is_keyword(std::string_view word, std::string_view keyword) {
  return std::equal(word.begin(), word.end(), keyword.begin(), keyword.end(),
                    [](char a, char b) { return lower(a) == lower(b); });
}

/// The whole of a word as a number, which may be infinite or NaN.
inline std::optional<double> to_number(std::string_view word) {
  if (word.substr(0, 1) == "+" && word.substr(1, 1) != "-") word.remove_prefix(1);
  double value = 0;
  const char* end = word.data() + word.size();
  if (word.empty() || read_decimal(word.data(), end, value) != end) return std::nullopt;
  return value;
}

/// A piece of a file for a message: short, and with the bytes that a terminal would hide or obey spelt out.
inline std::string quote(std::string_view word) {
  constexpr std::size_t longest = 40;
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text = "\"";
  for (const char c : word.substr(0, longest)) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= ' ' && byte <= '~') {
      text += c;
    } else {
      text += {'\\', 'x', digits[byte / 16], digits[byte % 16]};
    }
  }
  return text + (word.size() > longest ? "...\"" : "\"");
}

/// Reads words and numbers line by line, whatever the locale. Comments from # on, a byte order mark, closing
/// NULs and lines wrapped with a backslash are dealt with here. A copy is a bookmark.
class Scanner {
 public:
  explicit Scanner(std::string_view file)
      : file_(without_closing_nuls(file)), at_(file.data()), end_(at_ + file_.size()), word_(at_) {
    if (file.substr(0, 2) == "\xff\xfe" || file.substr(0, 2) == "\xfe\xff") {
      fail("the text is in UTF-16, and is damaged or is no mesh");
    }
    at_ = without_byte_order_mark(file_).data();
    const std::size_t first_break = file.find_first_of("\r\n");
    const std::size_t after_returns = file.find_first_not_of('\r', first_break);
    if (after_returns != std::string_view::npos && file[after_returns] != '\n') line_break_ = '\r';
  }

  [[nodiscard]] Scanner part(std::size_t begin, std::size_t end) const {
    Scanner part = *this;
    part.word_ = part.at_ = file_.data() + std::min(begin, file_.size());
    part.end_ = file_.data() + std::min(end, file_.size());
    return part;
  }

  [[nodiscard]] char line_break() const { return line_break_; }
  [[nodiscard]] std::size_t offset() const { return static_cast<std::size_t>(at_ - file_.data()); }
  [[nodiscard]] std::size_t remaining() const { return static_cast<std::size_t>(end_ - at_); }
  /// The text of the word or number read last.
  [[nodiscard]] std::string_view last() const { return {word_, static_cast<std::size_t>(at_ - word_)}; }

  /// Moves to the next word of this line, if there is one.
  bool more_on_line() {
    while (at_ != end_) {
      if (is_blank(*at_)) {
        ++at_;
      } else if (const char* rest = *at_ == '\\' ? wrapped_rest(at_) : nullptr) {
        at_ = rest;
      } else {
        return *at_ != line_break_ && *at_ != '#';
      }
    }
    return false;
  }

  /// Moves to the next word, on whichever line, if there is one.
  bool more() {
    while (!more_on_line()) {
      if (at_ == end_) return false;
      skip_raw_line();
    }
    return true;
  }

  /// Skips free text, in which a backslash wraps nothing.
  void skip_raw_line() {
    const std::size_t length = std::string_view(at_, remaining()).find(line_break_);
    at_ = length == std::string_view::npos ? end_ : at_ + length + 1;
  }

  void skip_line() {
    std::string_view line;
    do {
      const char* start = at_;
      skip_raw_line();
      line = {start, static_cast<std::size_t>(at_ - start)};
    } while (ends_in_backslash(line) && line.find('#') == std::string_view::npos);
  }

  /// From anywhere, moves to a place where a statement is sure to start.
  void skip_to_statement() {
    do {
      skip_raw_line();
    } while (at_ != end_ && ends_in_backslash(file_.substr(0, offset())));
  }

  /// Empty at the end of the line.
  std::string_view word() {
    more_on_line();
    word_ = at_;
    while (!at_word_end()) ++at_;
    return last();
  }

  /// May be infinite or NaN.
  double any_number() { return whole_word<double>("a number"); }
  std::int64_t integer() { return whole_word<std::int64_t>("a whole number"); }

  /// Passes the next word of the line, whatever it is.
  std::optional<double> optional_number() {
    more_on_line();
    word_ = at_;
    double value = 0;
    if (take_number(value) && at_word_end()) return value;
    at_ = word_;
    word();
    return std::nullopt;
  }

  double number() {
    const double value = any_number();
    if (!std::isfinite(value)) fail(quote(last()) + " is not a finite number; mend or remove it");
    return value;
  }

  std::int64_t count() {
    const std::int64_t value = integer();
    if (value < 0) fail("the count " + std::to_string(value) + " is negative");
    return value;
  }

  /// Reads a number that may be just a part of a word, and stays put where there is none.
  template <class Number>
  bool take_number(Number& value) {
    const bool has_plus = remaining() > 1 && at_[0] == '+' && at_[1] != '-';
    const char* stop = read_number(at_ + (has_plus ? 1 : 0), value);
    if (stop != nullptr) at_ = stop;
    return stop != nullptr;
  }

  bool take(char c) {
    if (at_ == end_ || *at_ != c) return false;
    ++at_;
    return true;
  }

  [[nodiscard]] bool at_word_end() const {
    return at_ == end_ || is_blank(*at_) || *at_ == line_break_ || (*at_ == '#' && !at_windows_nan()) ||
           (*at_ == '\\' && wrapped_rest(at_) != nullptr);
  }

  [[nodiscard]] bool ends_in_backslash(std::string_view text) const {
    if (!text.empty() && text.back() == line_break_) text.remove_suffix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    return !text.empty() && text.back() == '\\';
  }

  [[nodiscard]] bool at_file_end() const { return offset() == file_.size(); }

  [[nodiscard]] std::ptrdiff_t line() const {
    return 1 + std::count(file_.data(), at_ - (at_file_end() && !file_.empty() ? 1 : 0), line_break_);
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError("line " + std::to_string(line()) + ": " + cause);
  }

  /// Fails at the next word, which is not what the format wants there.
  [[noreturn]] void fail_expecting(const std::string& expected) {
    const std::string_view found = word();
    if (!found.empty()) {
      const bool has_comma = found.find(',') != std::string_view::npos;
      fail("expected " + expected + ", but found " + quote(found) +
           (has_comma ? "; write decimals with a point, and put spaces between numbers" : ""));
    }
    const bool is_last = !part(offset(), file_.size()).more();
    fail("expected " + expected +
         (is_last ? ", but the file ends; it may be cut short" : ", but the line ends"));
  }

 private:
  const char* read_number(const char* start, double& value) const { return read_decimal(start, end_, value); }
  const char* read_number(const char* start, std::int64_t& value) const {
    const std::from_chars_result result = std::from_chars(start, end_, value);
    return result.ec == std::errc() ? result.ptr : nullptr;
  }

  /// The # of 1.#IND, 1.#INF, 1.#QNAN, 1.#SNAN and their rounded forms starts no comment.
  [[nodiscard]] bool at_windows_nan() const {
    return offset() >= 2 && file_.substr(offset() - 2, 2) == "1." && remaining() > 1 &&
           std::string_view("IJQRS").find(at_[1]) != std::string_view::npos;
  }

  [[nodiscard]] bool is_blank(char c) const {
    // Ctrl-Z ends the text files of some DOS programs.
    return c == ' ' || (c >= '\t' && c <= '\r' && c != line_break_) || c == '\x1a';
  }

  /// Where the line goes on if this backslash wraps it, or null.
  [[nodiscard]] const char* wrapped_rest(const char* backslash) const {
    const char* next = backslash + 1;
    while (next != end_ && is_blank(*next)) ++next;
    return next != end_ && *next == line_break_ ? next + 1 : nullptr;
  }

  template <class Number>
  Number whole_word(const char* expected) {
    more_on_line();
    word_ = at_;
    Number value = 0;
    if (take_number(value) && at_word_end()) return value;
    at_ = word_;
    fail_expecting(expected);
  }

  std::string_view file_;
  const char* at_;
  const char* end_;
  const char* word_;
  char line_break_ = '\n';
};

}  // namespace flo::detail::files
