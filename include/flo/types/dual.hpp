// Differentiation in forward mode (Griewank and Walther, "Evaluating Derivatives", 2008, chapter 3).
#pragma once

#include <cmath>

#include "flo/detail/core/portable.hpp"

namespace flo {

/// A number with its derivatives by N variables. It mixes with double. Call its functions without "std::".
template <int N>
struct Dual {
  double value;
  double slopes[N];  // NOLINT(modernize-avoid-c-arrays): std::array is not usable in device code

  Dual() = default;
  FLO_HD Dual(double constant) : value(constant), slopes{} {}  // NOLINT(google-explicit-constructor)

  FLO_HD static Dual variable(double value, int number) {
    Dual result(value);
    result.slopes[number] = 1;
    return result;
  }

  /// f(a), given its value and its derivative there. This also adds a function of your own.
  FLO_HD friend Dual chain(const Dual& a, double f, double by_a) {
    Dual result;
    result.value = f;
    FLO_UNROLL_ALL
    for (int k = 0; k < N; ++k) result.slopes[k] = by_a * a.slopes[k];
    return result;
  }

  FLO_HD friend Dual chain(const Dual& a, const Dual& b, double f, double by_a, double by_b) {
    Dual result;
    result.value = f;
    FLO_UNROLL_ALL
    for (int k = 0; k < N; ++k) result.slopes[k] = by_a * a.slopes[k] + by_b * b.slopes[k];
    return result;
  }

  FLO_HD friend Dual operator-(const Dual& a) { return chain(a, -a.value, -1); }
  FLO_HD friend Dual operator+(const Dual& a, const Dual& b) { return chain(a, b, a.value + b.value, 1, 1); }
  FLO_HD friend Dual operator+(const Dual& a, double b) { return chain(a, a.value + b, 1); }
  FLO_HD friend Dual operator+(double a, const Dual& b) { return b + a; }
  FLO_HD friend Dual operator-(const Dual& a, const Dual& b) { return chain(a, b, a.value - b.value, 1, -1); }
  FLO_HD friend Dual operator-(const Dual& a, double b) { return a + -b; }
  FLO_HD friend Dual operator-(double a, const Dual& b) { return chain(b, a - b.value, -1); }
  FLO_HD friend Dual operator*(const Dual& a, const Dual& b) {
    return chain(a, b, a.value * b.value, b.value, a.value);
  }
  FLO_HD friend Dual operator*(const Dual& a, double b) { return chain(a, a.value * b, b); }
  FLO_HD friend Dual operator*(double a, const Dual& b) { return b * a; }
  FLO_HD friend Dual operator/(const Dual& a, const Dual& b) { return a * (1.0 / b); }
  FLO_HD friend Dual operator/(const Dual& a, double b) { return a * (1 / b); }
  FLO_HD friend Dual operator/(double a, const Dual& b) {
    const double inverse = 1 / b.value;
    return chain(b, a * inverse, -a * inverse * inverse);
  }
  FLO_HD Dual& operator+=(const Dual& b) { return *this = *this + b; }
  FLO_HD Dual& operator-=(const Dual& b) { return *this = *this - b; }
  FLO_HD Dual& operator*=(const Dual& b) { return *this = *this * b; }
  FLO_HD Dual& operator/=(const Dual& b) { return *this = *this / b; }

  FLO_HD friend bool operator<(const Dual& a, const Dual& b) { return a.value < b.value; }
  FLO_HD friend bool operator>(const Dual& a, const Dual& b) { return a.value > b.value; }
  FLO_HD friend bool operator<=(const Dual& a, const Dual& b) { return a.value <= b.value; }
  FLO_HD friend bool operator>=(const Dual& a, const Dual& b) { return a.value >= b.value; }
  FLO_HD friend Dual min(const Dual& a, const Dual& b) { return b < a ? b : a; }
  FLO_HD friend Dual max(const Dual& a, const Dual& b) { return a < b ? b : a; }
  FLO_HD friend Dual abs(const Dual& a) { return a.value < 0 ? -a : a; }

  /// At 0 its derivative is taken as 0, so that a length has a gradient everywhere.
  FLO_HD friend Dual sqrt(const Dual& a) {
    const double root = std::sqrt(a.value);
    return chain(a, root, root == 0 ? 0 : 0.5 / root);
  }
  FLO_HD friend Dual pow(const Dual& a, double b) {
    if (b == 2) return a * a;
    return chain(a, std::pow(a.value, b), b == 0 ? 0 : b * std::pow(a.value, b - 1));
  }
  FLO_HD friend Dual exp(const Dual& a) { return chain(a, std::exp(a.value), std::exp(a.value)); }
  FLO_HD friend Dual log(const Dual& a) { return chain(a, std::log(a.value), 1 / a.value); }
  FLO_HD friend Dual sin(const Dual& a) { return chain(a, std::sin(a.value), std::cos(a.value)); }
  FLO_HD friend Dual cos(const Dual& a) { return chain(a, std::cos(a.value), -std::sin(a.value)); }
  FLO_HD friend Dual tan(const Dual& a) { return sin(a) / cos(a); }
  FLO_HD friend Dual tanh(const Dual& a) {
    const double f = std::tanh(a.value);
    return chain(a, f, 1 - f * f);
  }
  FLO_HD friend Dual atan2(const Dual& y, const Dual& x) {
    const double squared = x.value * x.value + y.value * y.value;
    const double inverse = squared == 0 ? 0 : 1 / squared;
    return chain(y, x, std::atan2(y.value, x.value), x.value * inverse, -y.value * inverse);
  }
  FLO_HD friend Dual atan(const Dual& a) { return atan2(a, 1); }
  FLO_HD friend Dual asin(const Dual& a) { return atan2(a, sqrt(1 - a * a)); }
  FLO_HD friend Dual acos(const Dual& a) { return atan2(sqrt(1 - a * a), a); }
};

}  // namespace flo
