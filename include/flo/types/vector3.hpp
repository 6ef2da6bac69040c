#pragma once

#include <cmath>
#include <type_traits>

#include "flo/detail/core/portable.hpp"

namespace flo {

/// A point or a direction, on the host or a GPU. T is double, or a Dual that carries derivatives.
template <class T>
struct Vector3 {
  T x, y, z;
};

using Vec3 = Vector3<double>;

template <class A, class B>
using Product = decltype(A() * B());

template <class S>
using IfNumber = std::enable_if_t<std::is_convertible_v<double, S>>;

template <class A, class B>
FLO_HD inline Vector3<Product<A, B>> operator+(const Vector3<A>& a, const Vector3<B>& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}

template <class A, class B>
FLO_HD inline Vector3<Product<A, B>> operator-(const Vector3<A>& a, const Vector3<B>& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}

template <class T>
FLO_HD inline Vector3<T> operator-(const Vector3<T>& a) {
  return {-a.x, -a.y, -a.z};
}

template <class S, class T, class = IfNumber<S>>
FLO_HD inline Vector3<Product<S, T>> operator*(S s, const Vector3<T>& a) {
  return {s * a.x, s * a.y, s * a.z};
}

template <class S, class T, class = IfNumber<S>>
FLO_HD inline Vector3<Product<S, T>> operator*(const Vector3<T>& a, S s) {
  return s * a;
}

template <class S, class T, class = IfNumber<S>>
FLO_HD inline Vector3<Product<S, T>> operator/(const Vector3<T>& a, S s) {
  return (1.0 / s) * a;
}

template <class A, class B = A>
FLO_HD inline Vector3<A>& operator+=(Vector3<A>& a, const Vector3<B>& b) {
  return a = a + b;
}

template <class A, class B = A>
FLO_HD inline Vector3<A>& operator-=(Vector3<A>& a, const Vector3<B>& b) {
  return a = a - b;
}

template <class A = double, class B = double>
FLO_HD inline Product<A, B> dot(const Vector3<A>& a, const Vector3<B>& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class A = double, class B = double>
FLO_HD inline Vector3<Product<A, B>> cross(const Vector3<A>& a, const Vector3<B>& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class T = double>
FLO_HD inline T norm(const Vector3<T>& a) {
  using std::sqrt;
  return sqrt(dot(a, a));
}

/// The zero vector stays zero.
template <class T = double>
FLO_HD inline Vector3<T> normalized(const Vector3<T>& a) {
  const T length = norm(a);
  return (length > 0 ? 1 / length : T(0)) * a;
}

}  // namespace flo
