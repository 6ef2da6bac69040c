#pragma once

// The back ends as GoogleTest types. A suite derives from OnBackEnd and is declared with FLO_TYPED_SUITE.

#include <gtest/gtest.h>

#include <memory>
#include <string>

#include "flo/detail/engine/run.hpp"
#include "flo/devices.hpp"
#include "support/shapes.hpp"

namespace flo::test {

template <detail::DeviceName::Kind Kind>
struct InLibrary {
  template <class JobOptions>
  static auto start(const MeshView& mesh, JobOptions options) {
    options.device = Kind == detail::DeviceName::Kind::cuda ? "cuda" : "host";
    return detail::start(detail::DeviceName{Kind}, mesh, options);
  }
};

struct Host : InLibrary<detail::DeviceName::Kind::host> {
  static std::string name() { return "Host"; }
  static std::string obstacle() { return ""; }
};

struct Cuda : InLibrary<detail::DeviceName::Kind::cuda> {
  static std::string name() { return "Cuda"; }
  static std::string obstacle() {
    static const std::string reason = devices().at(1).reason;
    return reason;
  }
};

/// The device code, run by Thrust on the host's cores.
struct ThrustOpenMp {
  static std::string name() { return "ThrustOpenMp"; }
  static std::string obstacle() { return ""; }

  template <class JobOptions>
  static auto start(const MeshView& mesh, const JobOptions& options) {
    return detail::start_on<detail::ThrustBackend>(detail::placement_for({}, mesh, options), mesh, options);
  }
};

template <class BackEnd, class JobOptions>
Result run_on(const Shape& shape, const JobOptions& options) {
  return detail::finish(*BackEnd::start(detail::BorrowedMesh(shape.V, shape.F).view(), options), options);
}

template <class BackEnd>
class OnBackEnd : public testing::Test {
 protected:
  void SetUp() override {
    if (!BackEnd::obstacle().empty()) GTEST_SKIP() << BackEnd::obstacle();
  }
};

struct BackEndName {
  template <class BackEnd>
  static std::string GetName(int /*index*/) {
    return BackEnd::name();
  }
};

using BackEnds = testing::Types<Host, ThrustOpenMp, Cuda>;

}  // namespace flo::test

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a class
#define FLO_TYPED_SUITE(Suite)                           \
  template <class BackEnd>                               \
  class Suite : public flo::test::OnBackEnd<BackEnd> {}; \
  TYPED_TEST_SUITE(Suite, flo::test::BackEnds, flo::test::BackEndName)
// NOLINTEND(bugprone-macro-parentheses)
