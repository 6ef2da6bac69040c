#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "flo/detail/core/arena.hpp"
#include "flo/detail/core/interrupt.hpp"
#include "flo/detail/core/portable.hpp"

namespace flo::detail {

/// Uninitialized values in a back end's memory. Only that back end's loops may follow `data()`.
template <class T>
class Array {
 public:
  Array() = default;
  template <class Backend>
  Array(Backend& backend, std::size_t size) : arena_(&backend.arena()), size_(size) {
    if (size > 0) data_ = reinterpret_cast<T*>(arena_->allocate(size * sizeof(T)));
  }
  Array(Array&& other) noexcept { swap(other); }
  Array& operator=(Array&& other) noexcept {
    Array(std::move(other)).swap(*this);
    return *this;
  }
  ~Array() {
    if (data_ != nullptr) arena_->release(reinterpret_cast<std::byte*>(data_), size_ * sizeof(T));
  }

  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }

  void swap(Array& other) noexcept {
    std::swap(arena_, other.arena_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
  }

 private:
  Arena* arena_ = nullptr;
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

template <class T, class Backend>
Array<T> zeros(Backend& backend, std::size_t size) {
  Array<T> array(backend, size);
  backend.clear(array.data(), size * sizeof(T));
  return array;
}

/// Of values in the back end's own memory.
template <class T, class Backend>
Array<T> copied(Backend& backend, const T* values, std::size_t size) {
  Array<T> array(backend, size);
  backend.copy(array.data(), values, size * sizeof(T));
  return array;
}

template <class T, class Backend>
Array<T> uploaded(Backend& backend, const T* values, std::size_t size) {
  Array<T> array(backend, size);
  backend.upload(array.data(), values, size * sizeof(T));
  return array;
}

template <class T, class Backend>
Array<T> uploaded(Backend& backend, const std::vector<T>& values) {
  return uploaded(backend, values.data(), values.size());
}

template <class T, class Backend>
std::vector<T> downloaded(Backend& backend, const Array<T>& array) {
  std::vector<T> values(array.size());
  backend.download(values.data(), array.data(), array.size() * sizeof(T));
  return values;
}

/// Waits for the back end, and reads one value.
template <class T, class Backend>
T fetch(Backend& backend, const T* place) {
  InterruptScope::check();
  T value;
  backend.download(&value, place, sizeof(T));
  return value;
}

}  // namespace flo::detail
