#include "flo/interop.hpp"

#include <algorithm>
#include <new>
#include <vector>

#include "any_view.hpp"
#include "flo/host/memory.hpp"
#include "flo/host/threads.hpp"
#include "gpus.hpp"

namespace flo::interop {
namespace {

/// Returns the first element that cannot be converted, or else their number.
template <class Given, class T>
std::ptrdiff_t convert_share(const AnyView array, const Given* data, detail::Seat seat, T* packed) {
  const std::ptrdiff_t end = array.rows * (seat.rank + 1) / seat.size;
  for (std::ptrdiff_t row = array.rows * seat.rank / seat.size; row < end; ++row) {
    for (std::ptrdiff_t column = 0; column < array.columns; ++column) {
      const std::ptrdiff_t element = row * array.columns + column;
      if (!detail::convert_value(data[row * array.row_stride + column * array.column_stride],
                                 packed[element]))
        return element;
    }
  }
  return detail::size_of(array);
}

template <class T>
std::ptrdiff_t convert(const AnyView& array, T* packed, int threads = 1) {
  if (array.cuda_device >= 0) return detail::on_gpu::convert(array, packed);
  const int team = array.rows < 100'000 ? 1 : std::min(detail::available_threads(threads), 8);
  std::vector<std::ptrdiff_t> ends(team, detail::size_of(array));
  detail::in_parallel(team, [&](detail::Seat seat) {
    ends[seat.rank] =
        detail::with_data(array, [&](const auto* data) { return convert_share(array, data, seat, packed); });
  });
  return *std::min_element(ends.begin(), ends.end());
}

}  // namespace

std::shared_ptr<void> allocate(int cuda_device, std::size_t bytes) {
  if (cuda_device >= 0) return detail::on_gpu::allocate(cuda_device, bytes);
  std::shared_ptr<void> memory{::operator new(bytes), [](void* data) { ::operator delete(data); }};
  detail::advise_huge_pages(memory.get(), bytes);
  return memory;
}

std::ptrdiff_t pack(const AnyView& array, Index* packed, int threads) {
  return array.columns == 0 ? array.rows : convert(array, packed, threads) / array.columns;
}

void pack(const AnyView& array, double* packed, int threads) { convert(array, packed, threads); }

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
