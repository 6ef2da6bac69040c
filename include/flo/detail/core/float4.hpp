#pragma once

// What the solvers work on: four right-hand sides at once, or one quaternion (x, y, z, w) with w real.
// The host holds them in one SIMD register through Eigen, and the GPU loads them in one instruction.

#include <cstring>

#include "flo/detail/core/portable.hpp"
#include "flo/detail/geometry/quaternion.hpp"

#ifndef __CUDACC__
#include <Eigen/Core>
#include <Eigen/Geometry>
#endif

namespace flo::detail {

#ifdef __CUDACC__
inline namespace plain_lanes {

struct alignas(16) Float4 {
  float x, y, z, w;

  FLO_HD float operator[](int lane) const { return lane == 0 ? x : lane == 1 ? y : lane == 2 ? z : w; }
  FLO_HD static Float4 of(float x, float y, float z, float w) { return {x, y, z, w}; }
  FLO_HD static Float4 zero() { return {0, 0, 0, 0}; }
  FLO_HD static Float4 all(float value) { return {value, value, value, value}; }
};

FLO_HD inline Float4 operator+(Float4 a, Float4 b) { return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}; }
FLO_HD inline Float4 operator-(Float4 a, Float4 b) { return {a.x - b.x, a.y - b.y, a.z - b.z, a.w - b.w}; }
FLO_HD inline Float4 operator*(float s, Float4 a) { return {s * a.x, s * a.y, s * a.z, s * a.w}; }
FLO_HD inline float dot(Float4 a, Float4 b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
FLO_HD inline Float4 least_of(Float4 a, Float4 b) {
  return {lesser(a.x, b.x), lesser(a.y, b.y), lesser(a.z, b.z), lesser(a.w, b.w)};
}
FLO_HD inline float largest_lane(Float4 a) { return greater(greater(a.x, a.y), greater(a.z, a.w)); }
FLO_HD inline Float4 quaternion_product(Float4 a, Float4 b) {
  return {a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z,
          a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

}  // namespace plain_lanes
#else
inline namespace eigen_lanes {

struct Float4 {
  Eigen::Vector4f lanes;

  float operator[](int lane) const { return lanes[lane]; }
  static Float4 of(float x, float y, float z, float w) {
#ifdef __GNUC__
    // Eigen's constructor stores the lanes one by one, and the load that follows must then wait for memory.
    using Packed __attribute__((vector_size(16))) = float;
    const Packed packed{x, y, z, w};
    Float4 result;
    std::memcpy(result.lanes.data(), &packed, sizeof(packed));
    return result;
#else
    return {{x, y, z, w}};
#endif
  }
  static Float4 zero() { return {Eigen::Vector4f::Zero()}; }
  static Float4 all(float value) { return {Eigen::Vector4f::Constant(value)}; }
};

inline Float4 operator+(const Float4& a, const Float4& b) { return {a.lanes + b.lanes}; }
inline Float4 operator-(const Float4& a, const Float4& b) { return {a.lanes - b.lanes}; }
inline Float4 operator*(float s, const Float4& a) { return {s * a.lanes}; }
inline float dot(const Float4& a, const Float4& b) { return a.lanes.dot(b.lanes); }
inline Float4 least_of(const Float4& a, const Float4& b) { return {a.lanes.cwiseMin(b.lanes)}; }
inline float largest_lane(const Float4& a) { return a.lanes.maxCoeff(); }
inline Float4 quaternion_product(const Float4& a, const Float4& b) {
  return {(Eigen::Quaternionf(a.lanes) * Eigen::Quaternionf(b.lanes)).coeffs()};
}

}  // namespace eigen_lanes
#endif

FLO_HD inline Float4 narrowed(Vec3 v, double w = 0) {
  return Float4::of(static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z),
                    static_cast<float>(w));
}
FLO_HD inline Float4 narrowed(const Quaternion& q) { return narrowed(q.v, q.w); }
FLO_HD inline Quaternion widened(const Float4& a) { return {{a[0], a[1], a[2]}, a[3]}; }

}  // namespace flo::detail
