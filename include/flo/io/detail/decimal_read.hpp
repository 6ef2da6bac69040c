#pragma once

// Decimal text to the nearest double, whatever the locale. std::from_chars cannot do that before GCC 11 and
// libc++ 20, and std::strtod alone would take several times as long as all the rest of a reader.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <iterator>
#include <limits>
#include <string>
#include <string_view>

namespace flo::detail::files {

inline char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

inline bool is_keyword(std::string_view word, std::string_view keyword) {
  return std::equal(word.begin(), word.end(), keyword.begin(), keyword.end(),
                    [](char a, char b) { return lower(a) == lower(b); });
}

inline std::uint64_t bits_of(double value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

/// All that fit 63 bits.
inline constexpr std::array<std::uint64_t, 28> powers_of_five = [] {
  std::array<std::uint64_t, 28> powers{1};
  for (std::size_t k = 1; k < powers.size(); ++k) powers[k] = 5 * powers[k - 1];
  return powers;
}();

/// The double nearest digits / 10^places, or 0 where 64 bits cannot tell.
inline double decimal_quotient(std::uint64_t digits, std::int64_t places) {
  if (places < 0 || places > 25) return 0;
  constexpr std::uint64_t leading_bit = std::uint64_t{1} << 52U;
  const auto five = static_cast<std::int64_t>(powers_of_five[places]);
  double value = static_cast<double>(digits) / (static_cast<double>(five) * (1 << places));
  // Both operands were exact, so their quotient is rounded only once.
  if (digits <= 2 * leading_bit && places <= 22) return value;

  // It is at most three steps off. So the remainder is small, and exact although its terms wrap around.
  std::uint64_t bits = bits_of(value);
  const std::uint64_t fraction = bits % leading_bit;
  const std::int64_t shift = 1075 - static_cast<std::int64_t>(bits / leading_bit) - places;
  if (shift < 0 || fraction < 4 || fraction > leading_bit - 4) return 0;
  auto remainder = static_cast<std::int64_t>((shift < 64 ? digits << shift : 0) -
                                             (leading_bit + fraction) * powers_of_five[places]);
  for (; 2 * remainder > five; remainder -= five) ++bits;
  for (; 2 * remainder < -five; remainder += five) --bits;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

/// Any number of digits. The decimal point is left out, since its spelling is the locale's.
inline double long_decimal(const char* first, const char* last, std::int64_t places) {
  std::string text;
  std::copy_if(first, last, std::back_inserter(text), is_digit);
  return std::strtod((text + 'e' + std::to_string(-places)).c_str(), nullptr);
}

inline const char* read_infinity_or_nan(const char* at, const char* end, double& value) {
  const std::string_view text(at, static_cast<std::size_t>(end - at));
  for (const std::string_view word : {"infinity", "inf"}) {
    if (!is_keyword(text.substr(0, word.size()), word)) continue;
    value = std::numeric_limits<double>::infinity();
    return at + word.size();
  }
  if (!is_keyword(text.substr(0, 3), "nan")) return nullptr;
  value = std::numeric_limits<double>::quiet_NaN();
  // Windows writes nan(ind).
  if (text.substr(3, 1) != "(") return at + 3;
  const char* close = std::find_if(
      at + 4, end, [](char c) { return !is_digit(c) && c != '_' && (lower(c) < 'a' || lower(c) > 'z'); });
  return close != end && *close == ')' ? close + 1 : at + 3;
}

/// Passes an exponent such as e-3, if one follows.
inline std::int64_t take_exponent(const char*& at, const char* end) {
  if (end - at < 2 || lower(*at) != 'e') return 0;
  const bool is_negative = at[1] == '-';
  const char* digit = at + (is_negative || at[1] == '+' ? 2 : 1);
  std::int64_t exponent = 0;
  for (; digit != end && is_digit(*digit); at = ++digit)
    exponent = std::min<std::int64_t>(10 * exponent + (*digit - '0'), 1'000'000'000'000);
  return is_negative ? -exponent : exponent;
}

inline const char* read_magnitude(const char* at, const char* end, double& value) {
  const char* const first = at;
  std::uint64_t digits = 0;
  const auto take_digits = [&] {
    const char* start = at;
    for (; at != end && is_digit(*at); ++at) digits = 10 * digits + static_cast<unsigned>(*at - '0');
    return at - start;
  };
  std::int64_t count = take_digits();
  std::int64_t places = 0;
  if (at != end && *at == '.') {
    ++at;
    count += places = take_digits();
  }
  if (count == 0) return read_infinity_or_nan(first, end, value);
  const char* const last = at;
  places -= take_exponent(at, end);

  constexpr int most_digits = std::numeric_limits<std::uint64_t>::digits10;
  for (const char* zero = first; count > most_digits && (*zero == '0' || *zero == '.'); ++zero)
    count -= *zero == '0' ? 1 : 0;
  value = count <= most_digits ? decimal_quotient(digits, places) : 0;
  if (value != 0 || (digits == 0 && count <= most_digits)) return at;
  value = long_decimal(first, last, places);
  return value != 0 && std::isfinite(value) ? at : nullptr;
}

/// Reads what std::from_chars would, and returns where that ends. Null means no number, or one out of range.
inline const char* read_decimal(const char* at, const char* end, double& value) {
  const bool is_negative = at != end && *at == '-';
  const char* stop = read_magnitude(at + (is_negative ? 1 : 0), end, value);
  if (is_negative) value = -value;
  return stop;
}

}  // namespace flo::detail::files
