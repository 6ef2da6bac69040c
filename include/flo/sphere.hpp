#pragma once

#include "flo/detail/engine/run.hpp"
#include "flo/detail/map/area_floor.hpp"
#include "flo/types/job_table.hpp"

namespace flo {

struct SphereOptions : Options {
  /// Choose 1e-13 if you test orientation by a plain determinant, and 1e-10 if you store floats.
  double area_floor = detail::area_floor_for_doubles;
  double area = 0;
};

inline JobTable table_of(SphereOptions& own) {
  return {"sphere",
          "Map a closed genus-0 mesh to the unit sphere",
          {{"area",
            &own.area,
            "A",
            "How much areas count beside angles: 0 is conformal, and 1 balances them",
            {0, 100}},
           {"area_floor",
            &own.area_floor,
            "A",
            "Limbs give up angles to keep their triangles' areas above this",
            {1e-20, 1e-8}}}};
}

inline namespace FLO_LINKAGE {

/// A conformal map of a closed genus-0 mesh to the unit sphere, with no flipped or collapsed triangle.
/// V is n x 3 and F is m x 3. The unit vectors are Moebius-centred by the input's vertex areas, turned to
/// line up with V, and keep its orientation. Angles give way only in limbs too long for double to hold.
/// With `options.area` above 0 the map trades angles for areas, and is not Moebius-centred.
/// Throws InputError for any other topology, OptionError or DeviceError.
template <class DerivedV, class DerivedF>
Result sphere(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F,
              const SphereOptions& options = {}) {
  return detail::run(detail::BorrowedMesh(V, F).view(), options);
}

}  // namespace FLO_LINKAGE

namespace detail {
/// Where the output cannot hold the best map, gives it the best that it can hold, and stops short.
Solution solve_file(const FileTask& task, SphereOptions options);
}  // namespace detail
}  // namespace flo

#ifndef FLO_LINKED
#include "flo/detail/sphere/job.hpp"
#endif
