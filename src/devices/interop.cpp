#include "flo/interop.hpp"

#include <new>

#include "any_view.hpp"
#include "gpus.hpp"

namespace flo::interop {
namespace {

template <class T>
std::ptrdiff_t convert(const AnyView& array, T* packed) {
  if (array.cuda_device >= 0) return detail::on_gpu::convert(array, packed);
  std::ptrdiff_t element = 0;
  while (element < detail::size_of(array) && detail::convert_element(array, element, packed)) ++element;
  return element;
}

}  // namespace

std::shared_ptr<void> allocate(int cuda_device, std::size_t bytes) {
  if (cuda_device >= 0) return detail::on_gpu::allocate(cuda_device, bytes);
  return {::operator new(bytes), [](void* data) { ::operator delete(data); }};
}

std::ptrdiff_t pack(const AnyView& array, Index* packed) {
  return array.columns == 0 ? array.rows : convert(array, packed) / array.columns;
}

void pack(const AnyView& array, double* packed) { convert(array, packed); }

void download(const AnyView& array, double* packed) {
  const std::size_t bytes = detail::size_of(array) * sizeof(double);
  if (bytes == 0) return;
  const std::shared_ptr<void> converted = allocate(array.cuda_device, bytes);
  convert(array, static_cast<double*>(converted.get()));
  detail::on_gpu::download(packed, converted.get(), bytes, array.cuda_device);
}

void while_current(int cuda_device, const std::function<void()>& work) {
  detail::refuse_gpu(cuda_device, detail::start_gpu(cuda_device));
  detail::on_gpu::while_current(cuda_device, work);
}

void wait_for(int cuda_device, void* stream) { detail::on_gpu::wait_for(cuda_device, stream); }

}  // namespace flo::interop
