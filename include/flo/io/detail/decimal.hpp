#pragma once

// Between numbers and their shortest decimal text, whatever the locale.

#include <charconv>
#include <cstddef>
#include <system_error>

#ifndef __cpp_lib_to_chars
#include <algorithm>
#include <cctype>
#include <cerrno>
#include <clocale>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <string>
#endif

namespace flo::detail::files {

inline constexpr std::size_t longest_decimal = 32;

#ifdef __cpp_lib_to_chars

/// Returns where the number ends. Null means no number, or one out of range.
inline const char* read_decimal(const char* at, const char* end, double& value) {
  const std::from_chars_result result = std::from_chars(at, end, value);
  return result.ec == std::errc() ? result.ptr : nullptr;
}

/// Returns the end of the text.
template <class Real>
char* write_decimal(char* at, Real value) {
  return std::to_chars(at, at + longest_decimal, value).ptr;
}

#else

// GCC 10 and libc++ lack those two for reals. The C library is slower, and spells the point by the locale.

inline const char* read_decimal(const char* at, const char* end, double& value) {
  const auto ends_number = [](unsigned char c) { return c <= ' ' || c == ',' || std::tolower(c) == 'x'; };
  std::string word(at, std::find_if(at, end, ends_number));
  std::replace(word.begin(), word.end(), '.', *std::localeconv()->decimal_point);
  char* stop = nullptr;
  errno = 0;
  value = std::strtod(word.c_str(), &stop);
  const bool is_out_of_range = errno == ERANGE && (value == 0 || std::isinf(value));
  return stop == word.c_str() || *at == '+' || is_out_of_range ? nullptr : at + (stop - word.c_str());
}

template <class Real>
char* write_decimal(char* at, Real value) {
  using Limits = std::numeric_limits<Real>;
  for (int digits = Limits::digits10;; ++digits) {
    char* end = at + std::snprintf(at, longest_decimal, "%.*g", digits, static_cast<double>(value));
    if (static_cast<Real>(std::strtod(at, nullptr)) != value && digits < Limits::max_digits10) continue;
    std::replace(at, end, *std::localeconv()->decimal_point, '.');
    return end;
  }
}

#endif

}  // namespace flo::detail::files
