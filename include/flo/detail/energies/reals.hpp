#pragma once

// The caller's floats or doubles, as kernels see them.

#include <cstddef>
#include <string>

#include "flo/detail/surface/transfer.hpp"
#include "flo/types/energy_arrays.hpp"

namespace flo::detail::energies {

struct Reals {
  /// It may be null. Kernels do not write to an input.
  void* data;
  bool is_single;

  FLO_HD double operator[](std::size_t k) const {
    return is_single ? static_cast<const float*>(data)[k] : static_cast<const double*>(data)[k];
  }
  [[nodiscard]] FLO_HD Vec3 row(std::size_t i) const {
    return {(*this)[3 * i], (*this)[3 * i + 1], (*this)[3 * i + 2]};
  }

  FLO_HD void set(std::size_t k, double value) const {
    if (is_single) {
      static_cast<float*>(data)[k] = static_cast<float>(value);
    } else {
      static_cast<double*>(data)[k] = value;
    }
  }
  FLO_HD void set_row(std::size_t i, Vec3 value) const {
    set(3 * i, value.x);
    set(3 * i + 1, value.y);
    set(3 * i + 2, value.z);
  }
};

/// An array where the back end can reach it. Only one in the host's memory, for a GPU, is copied.
template <class Backend>
class Reachable {
 public:
  Reachable(Backend& backend, const EnergyLayout& layout, const void* data, std::size_t count_for_each_mesh)
      : backend_(backend), given_{const_cast<void*>(data), layout.is_single} {
    check_reach(backend, View<const double>{nullptr, 0, 3, 1, layout.cuda_device});
    if (data == nullptr || backend.reaches(layout.cuda_device)) return;
    copy_ = Array<std::byte>(
        backend, layout.meshes * count_for_each_mesh * (layout.is_single ? sizeof(float) : sizeof(double)));
  }

  [[nodiscard]] Reals reals() const { return copy_.empty() ? given_ : Reals{copy_.data(), given_.is_single}; }

  [[nodiscard]] Reals read() const {
    if (!copy_.empty()) backend_.upload(copy_.data(), given_.data, copy_.size());
    return reals();
  }

  void write_back() const {
    if (!copy_.empty()) backend_.download(given_.data, copy_.data(), copy_.size());
  }

 private:
  Backend& backend_;
  Reals given_;
  Array<std::byte> copy_;
};

}  // namespace flo::detail::energies
