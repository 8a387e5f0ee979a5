// The device's copies of a batch's arrays, and a block's shared memory.
#pragma once

#include <deque>
#include <map>
#include <vector>

#include "kernels/cuda/runtime.hpp"

namespace cavity::kernels::cuda {

// NOLINTNEXTLINE(modernize-avoid-c-arrays): CUDA's syntax for dynamic shared memory
extern __shared__ double block_memory[];

class DeviceMemory {
 public:
  template <class T>
  T* copy(const std::vector<T>& values) {
    if (values.empty()) return nullptr;
    return reinterpret_cast<T*>(
        blocks_.emplace_back(std::as_bytes(std::span(values))).span().address);
  }
  /// An array that several jobs name is copied once. It must outlive this.
  template <class T>
  T* share(const std::vector<T>& values) {
    void*& address = shared_[&values];
    if (address == nullptr) address = copy(values);
    return static_cast<T*>(address);
  }
  template <class T>
  T* zeros(std::size_t count) {
    if (count == 0) return nullptr;
    std::byte* block = blocks_.emplace_back(count * sizeof(T)).span().address;
    check(cudaMemset(block, 0, count * sizeof(T)), "clear memory");
    return reinterpret_cast<T*>(block);
  }
  template <class T>
  DeviceSpan<T> span_of(const std::vector<T>& values) {
    return {copy(values), values.size()};
  }

 private:
  std::deque<DeviceBuffer<std::byte>> blocks_;
  std::map<const void*, void*> shared_;
};

/// Fills `to`.
template <class T>
void download(T* from, std::vector<T>& to) {
  if (!to.empty()) download(DeviceSpan<T>{from, to.size()}, std::span(to));
}

}  // namespace cavity::kernels::cuda
