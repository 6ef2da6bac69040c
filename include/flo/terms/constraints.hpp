// What a Problem can hold. Each component holds its own area, volume and share of a domain. A goal that is
// not given is the input's value.
#pragma once

#include <optional>
#include <variant>

#include "flo/terms/term.hpp"

namespace flo {
namespace constraints {

struct Area {
  std::optional<double> goal = {};
  /// A vertex of the one component that holds it. By default all do.
  std::optional<Index> component = {};
};

/// That of an open component is the volume which it has swept along its normals.
struct Volume {
  std::optional<double> goal = {};
  /// Instead of a goal: a share of the volume of the sphere with the held area. It holds the area too.
  std::optional<double> reduced = {};
  std::optional<Index> component = {};
};

/// A Volume with that reduced volume.
inline Volume reduced_volume(double share) { return {std::nullopt, share}; }

struct DomainArea {
  /// 1 inside and 0 outside, or any share between.
  PerVertex domain;
  std::optional<double> goal = {};
  std::optional<Index> component = {};
};

/// The value of any term, such as one of your own. It is that of the whole surface.
struct Value {
  Term term;
  std::optional<double> goal = {};
};

}  // namespace constraints

using Constraint =
    std::variant<constraints::Area, constraints::Volume, constraints::DomainArea, constraints::Value>;

}  // namespace flo
