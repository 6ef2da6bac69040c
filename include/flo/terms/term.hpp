// Any term of an energy. Lengths are in the mesh's own units.
#pragma once

#include <variant>

#include "flo/terms/area_change.hpp"
#include "flo/terms/area_difference.hpp"
#include "flo/terms/area_floor.hpp"
#include "flo/terms/contact.hpp"
#include "flo/terms/distortion.hpp"
#include "flo/terms/elements.hpp"
#include "flo/terms/folds.hpp"
#include "flo/terms/function.hpp"
#include "flo/terms/helfrich.hpp"
#include "flo/terms/hinge_bending.hpp"
#include "flo/terms/line_tension.hpp"
#include "flo/terms/points.hpp"
#include "flo/terms/pressure.hpp"
#include "flo/terms/sliding.hpp"
#include "flo/terms/sphere.hpp"
#include "flo/terms/springs.hpp"
#include "flo/terms/stretching.hpp"
#include "flo/terms/tension.hpp"
#include "flo/terms/willmore.hpp"

namespace flo {
namespace detail {

/// A new built-in term needs its header, and a place here.
using AllKernels =
    TermList<HelfrichKernel, WillmoreKernel, AreaDifferenceKernel, TensionKernel, PressureKernel,
             DistortionKernel, HingeBendingKernel, SpringsKernel, LineTensionKernel, FoldsKernel,
             SlidingKernel, StretchingKernel, AreaFloorKernel, AreaChangeKernel, SphereKernel>;

template <class... Kernels>
std::variant<typename Kernels::Term..., terms::Contact, terms::Points, terms::Elements, terms::Function>
    any_term_of(TermList<Kernels...>);

}  // namespace detail

using Term = decltype(detail::any_term_of(detail::AllKernels{}));

}  // namespace flo
