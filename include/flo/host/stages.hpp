#pragma once

// The stages on the host, from the headers alone unless FLO_LINKED is defined. flo/host/stages.inl lists
// them.

#include "flo/detail/operators/stages.hpp"

namespace flo::host {
inline namespace FLO_LINKAGE {

#define FLO_STAGES_DEVICE "host"
#include "flo/host/stages.inl"
#undef FLO_STAGES_DEVICE

}  // namespace FLO_LINKAGE
}  // namespace flo::host
