#pragma once

// The shortest decimal text that reads back as the same number, whatever the locale. std::to_chars cannot
// give that before GCC 11. The digits are chosen as in Adams, "Ryu: fast float-to-string conversion" (2018).

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <string_view>

#include "flo/io/detail/decimal_read.hpp"

namespace flo::detail::files {

/// digits * 10^exponent.
struct Decimal {
  std::uint64_t digits;
  int exponent;
};

/// a * b / 2^shift, rounded down, for a shift from 1 to 63 and factors below 2^63.
inline std::uint64_t shifted_product(std::uint64_t a, std::uint64_t b, int shift) {
  constexpr std::uint64_t half = std::uint64_t{1} << 32U;
  const std::uint64_t middle =
      (a % half) * (b % half) / half + (a / half) * (b % half) + (a % half) * (b / half);
  const std::uint64_t high = (a / half) * (b / half) + middle / half;
  return high << (64 - shift) | (a * b) >> shift;
}

/// For mantissa * 2^exponent, with an exponent from -86 to -3. That takes in doubles from 1e-10 to 1e15.
inline Decimal shortest_in_range(std::uint64_t mantissa, int exponent, bool is_power_of_two) {
  // At this scale, neighbouring numbers lie 10 to 100 apart, and their midpoints are not whole.
  int places = -exponent * 30103 / 100000 + 2;
  const std::uint64_t five = powers_of_five[places];
  const int shift = 2 - exponent - places;
  std::uint64_t below = shifted_product(4 * mantissa - (is_power_of_two ? 1 : 2), five, shift);
  std::uint64_t most = shifted_product(4 * mantissa + 2, five, shift);
  const std::uint64_t twice = shifted_product(8 * mantissa, five, shift);
  const bool is_exact = (8 * mantissa) << (64 - shift) == 0;

  std::uint64_t unit = 1;
  for (; most / 10 > below / 10; below /= 10, most /= 10, unit *= 10) --places;
  const std::uint64_t digits = twice / (2 * unit);
  const std::uint64_t rest = twice % (2 * unit);
  const bool rounds_up = rest > unit || (rest == unit && (!is_exact || digits % 2 == 1));
  return {std::clamp<std::uint64_t>(digits + (rounds_up ? 1 : 0), below + 1, most), -places};
}

template <class Real>
Decimal shortest_by_trial(Real value) {
  for (int count = std::isnormal(value) ? std::numeric_limits<Real>::digits10 : 1;; ++count) {
    std::array<char, 48> text{};
    std::snprintf(text.data(), text.size(), "%.*e", count - 1, static_cast<double>(value));
    const char* last = std::find(text.data(), text.data() + text.size(), 'e');
    Decimal decimal{0, std::atoi(last + 1) - (count - 1)};
    if (static_cast<Real>(long_decimal(text.data(), last, -decimal.exponent)) != value &&
        count < std::numeric_limits<Real>::max_digits10)
      continue;
    for (const char* at = text.data(); at != last; ++at) {
      if (is_digit(*at)) decimal.digits = 10 * decimal.digits + static_cast<unsigned>(*at - '0');
    }
    for (; decimal.digits % 10 == 0; decimal.digits /= 10) ++decimal.exponent;
    return decimal;
  }
}

/// Of a finite number above 0.
template <class Real>
Decimal shortest_decimal(Real value) {
  constexpr int precision = std::numeric_limits<Real>::digits;
  constexpr std::uint64_t leading_bit = std::uint64_t{1} << 52U;
  const std::uint64_t bits = bits_of(value);
  const int exponent = static_cast<int>(bits / leading_bit) - 1022 - precision;
  if (exponent < -86 || exponent > -3) return shortest_by_trial(value);
  const std::uint64_t fraction = bits % leading_bit;
  return shortest_in_range((leading_bit + fraction) >> (53 - precision), exponent, fraction == 0);
}

inline constexpr std::size_t longest_decimal = 32;

/// Uses an exponent where that is shorter. Returns the end of the text.
template <class Real>
char* write_decimal(char* at, Real value) {
  const auto put = [&](std::string_view text) { return at = std::copy(text.begin(), text.end(), at); };
  if (std::signbit(value)) put("-");
  if (value == 0 || !std::isfinite(value)) return put(value == 0 ? "0" : std::isnan(value) ? "nan" : "inf");
  const Decimal decimal = shortest_decimal(std::abs(value));
  std::array<char, 20> room{};
  const auto count = static_cast<int>(
      std::to_chars(room.data(), room.data() + room.size(), decimal.digits).ptr - room.data());
  const std::string_view digits(room.data(), count);
  const int whole = count + decimal.exponent;
  const int plain_length = whole <= 0 ? 2 - decimal.exponent : whole < count ? count + 1 : whole;
  if (plain_length > count + (count > 1 ? 5 : 4)) {
    put(digits.substr(0, 1));
    if (count > 1) put(".");
    put(digits.substr(1));
    put(whole > 0 ? "e+" : "e-");
    if (std::abs(whole - 1) < 10) put("0");
    return std::to_chars(at, at + 3, std::abs(whole - 1)).ptr;
  }
  if (whole <= 0) {
    at = std::fill_n(put("0."), -whole, '0');
    return put(digits);
  }
  if (whole >= count) return std::fill_n(put(digits), whole - count, '0');
  put(digits.substr(0, whole));
  put(".");
  return put(digits.substr(whole));
}

}  // namespace flo::detail::files
