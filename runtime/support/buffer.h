// A vector for bulk data.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace spk {

/// Blocks of a cache line or more start on one. Large ones ask for huge pages, which are much
/// cheaper to touch for the first time and to access at random.
void* allocateBulk(size_t bytes);
void freeBulk(void* block) noexcept;

template <typename T>
struct BulkAllocator {
  using value_type = T;

  BulkAllocator() = default;
  template <typename U>
  explicit BulkAllocator(const BulkAllocator<U>& /*other*/) {}

  T* allocate(size_t count) { return static_cast<T*>(allocateBulk(count * sizeof(T))); }
  void deallocate(T* block, size_t /*count*/) { freeBulk(block); }

  template <typename U, typename... Args>
  void construct(U* place, Args&&... args) {
    if constexpr (sizeof...(Args) == 0) {
      ::new (place) U;
    } else {
      ::new (place) U(std::forward<Args>(args)...);
    }
  }
  bool operator==(const BulkAllocator&) const = default;
};

/// Unlike std::vector, `Buffer<int>(n)` and `resize(n)` leave the new numbers **unset**.
template <typename T>
using Buffer = std::vector<T, BulkAllocator<T>>;

}  // namespace spk
