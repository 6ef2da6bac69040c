#include "arrays.hpp"

#include "flo/interop.hpp"
#include "flo/types/errors.hpp"

namespace flo::python {
namespace {

using interop::allocate;
using interop::AnyView;
using interop::Scalar;

Scalar scalar_of(const AnyArray& array, const std::string& name) {
  static const std::array<std::pair<nb::dlpack::dtype, Scalar>, 11> known{{
      {nb::dtype<float>(), Scalar::float32},
      {nb::dtype<double>(), Scalar::float64},
      {nb::dtype<std::int8_t>(), Scalar::int8},
      {nb::dtype<std::int16_t>(), Scalar::int16},
      {nb::dtype<std::int32_t>(), Scalar::int32},
      {nb::dtype<std::int64_t>(), Scalar::int64},
      {nb::dtype<bool>(), Scalar::uint8},
      {nb::dtype<std::uint8_t>(), Scalar::uint8},
      {nb::dtype<std::uint16_t>(), Scalar::uint16},
      {nb::dtype<std::uint32_t>(), Scalar::uint32},
      {nb::dtype<std::uint64_t>(), Scalar::uint64},
  }};
  for (const auto& [dtype, scalar] : known) {
    if (array.dtype() == dtype) return scalar;
  }
  throw InputError(name + " has a type that flo cannot read; convert it to float32, float64 or integers");
}

nb::tuple shape_of(const AnyArray& array) {
  nb::list shape;
  for (std::size_t axis = 0; axis < array.ndim(); ++axis) shape.append(array.shape(axis));
  return nb::tuple(shape);
}

[[noreturn]] void refuse_shape(const AnyArray& array, const std::string& demand) {
  throw InputError(demand + ", but has shape " + nb::repr(shape_of(array)).c_str());
}

/// The array has at most two dimensions.
AnyView strided(const AnyArray& array, const std::string& name) {
  const auto extent = [&](std::size_t axis) {
    return axis < array.ndim() ? static_cast<std::ptrdiff_t>(array.shape(axis)) : 1;
  };
  const auto stride = [&](std::size_t axis) { return axis < array.ndim() ? array.stride(axis) : 0; };
  const int device = array.device_type() == nb::device::cpu::value ? -1 : array.device_id();
  return {array.data(), scalar_of(array, name), extent(0), extent(1), stride(0), stride(1), device};
}

template <class T>
std::shared_ptr<void> packed(const AnyView& array, [[maybe_unused]] const std::string& name, int threads) {
  std::shared_ptr<void> memory = allocate(array.cuda_device, array.rows * array.columns * sizeof(T));
  if constexpr (std::is_floating_point_v<T>) {
    pack(array, static_cast<T*>(memory.get()), threads);
  } else if (const std::ptrdiff_t first_bad = pack(array, static_cast<T*>(memory.get()), threads);
             first_bad < array.rows) {
    throw InputError("row " + std::to_string(first_bad) + " of " + name +
                     " has a vertex index that is out of range or not a whole number");
  }
  return memory;
}

/// Returns once the work that the array's owner has queued on it is done.
nb::object capsule_from_gpu(nb::handle array, int device) {
  constexpr int legacy_default_stream = 1;
  nb::object capsule;
  without_gil([&] {
    // PyTorch exports only from the current device.
    interop::while_current(device, [&] {
      const nb::gil_scoped_acquire acquired;
      capsule = array.attr("__dlpack__")(nb::arg("stream") = legacy_default_stream);
    });
  });
  return capsule;
}

/// The values as float64, their shape, and whether they were booleans.
nb::tuple download(const AnyArray& array, const std::string& name) {
  if (array.ndim() > 2) refuse_shape(array, name + " must have at most 2 dimensions");
  const AnyView source = strided(array, name);
  Eigen::VectorXd values(source.rows * source.columns);
  without_gil([&] { interop::download(source, values.data()); });
  return nb::make_tuple(to_numpy(std::move(values)), shape_of(array), array.dtype() == nb::dtype<bool>());
}

}  // namespace

template <class T>
Rows<T>::Rows(const AnyArray& array, const std::string& name, int threads) : array_(array) {
  if (array.ndim() != 2 || array.shape(1) != 3) refuse_shape(array, name + " must have 3 columns");
  if (array.dtype() == nb::dtype<bool>()) throw InputError(name + " must hold numbers, but holds bool");
  const AnyView source = strided(array, name);
  if (array.dtype() == nb::dtype<T>()) {
    view_ = {static_cast<const T*>(source.data), source.rows, source.row_stride, source.column_stride,
             source.cuda_device};
    return;
  }
  converted_ = without_gil([&] { return packed<T>(source, name, threads); });
  view_ = {static_cast<const T*>(converted_.get()), source.rows, 3, 1, source.cuda_device};
}

template class Rows<double>;
template class Rows<Index>;

PositionsBuffer::PositionsBuffer(std::ptrdiff_t rows, int cuda_device)
    : memory_(allocate(cuda_device, 3 * rows * sizeof(double))),
      view_{static_cast<double*>(memory_.get()), rows, 3, 1, cuda_device} {}

nb::object PositionsBuffer::to_python() const {
  const auto rows = static_cast<std::size_t>(view_.rows);
  if (view_.cuda_device < 0) {
    return nb::cast(nb::ndarray<nb::numpy, double>(view_.data, {rows, 3}, keeper_of(memory_)));
  }
  return nb::cast(nb::ndarray<nb::array_api, double>(view_.data, {rows, 3}, keeper_of(memory_), {},
                                                     nb::dtype<double>(), nb::device::cuda::value,
                                                     view_.cuda_device));
}

nb::capsule keeper_of(std::shared_ptr<void> memory) {
  using Share = std::shared_ptr<void>;
  return {new Share(std::move(memory)), [](void* share) noexcept { delete static_cast<Share*>(share); }};
}

void bind_arrays(nb::module_& module) {
  nb::class_<MeshArrays>(module, "MeshArrays")
      .def(nb::init<const AnyArray&, const AnyArray&, int>())
      .def_prop_ro("vertex_count", [](const MeshArrays& mesh) { return mesh.view().positions.rows; })
      .def_prop_ro("cuda_device", [](const MeshArrays& mesh) { return mesh.view().positions.cuda_device; });
  module.def("capsule_from_gpu", capsule_from_gpu);
  module.def("download", download);
}

}  // namespace flo::python
