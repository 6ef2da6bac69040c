#pragma once

// The stages on a GPU: cuda:0, unless the options name another. Define FLO_LINKED and link the library; the
// caller needs no nvcc. flo/host/stages.inl lists them.

#include "flo/detail/operators/stages.hpp"

namespace flo::device {
inline namespace FLO_LINKAGE {

#define FLO_STAGES_DEVICE "cuda"
#include "flo/host/stages.inl"
#undef FLO_STAGES_DEVICE

}  // namespace FLO_LINKAGE
}  // namespace flo::device
