// Loops over bulk data, on several threads once they are long enough to repay that. If several
// calls throw, the exception is that of the first, whatever the threads did.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <numeric>

#include "runtime/support/buffer.h"

namespace spk {

/// Long loops are cut into stretches of this many elements: a huge page of 64-bit words.
constexpr size_t kStretch = size_t{1} << 18;

/// From now on, uses at most this many threads. The default is one for each core.
void limitBulkThreads(int threads);

/// Calls `work` with each number below `count`. Each call should take a millisecond or so.
void forEachPart(size_t count, llvm::function_ref<void(size_t)> work);

/// Does some jobs on `size` elements each, all at once if that is more than a stretch.
void doAll(size_t size, std::initializer_list<llvm::function_ref<void()>> jobs);

/// Calls `work(begin, end)` for each stretch of the numbers below `size`.
void forEachStretch(size_t size, llvm::function_ref<void(size_t, size_t)> work);

/// Sets `out[i] = valueAt(i)` for each of its elements.
template <typename T>
void setEach(Buffer<T>& out, auto&& valueAt) {
  forEachStretch(out.size(), [&](size_t begin, size_t end) {
    T* const values = out.data();
    const auto compute = valueAt;  // What a copy captures by value can stay in registers.
    for (size_t i = begin; i < end; ++i) values[i] = compute(i);
  });
}

/// The first number below `size` that passes the test, or else `size`.
size_t findFirst(size_t size, auto&& test) {
  std::atomic<size_t> first = size;
  forEachStretch(size, [&](size_t begin, size_t end) {
    if (begin > first) return;
    while (begin < end && !test(begin)) ++begin;
    for (size_t seen = first; begin < std::min(end, seen);)
      first.compare_exchange_weak(seen, begin);
  });
  return first;
}

/// Appends `valueAt(i)` for each i below `size` that `keeps` passes, in order.
template <typename T>
void appendEach(Buffer<T>& out, size_t size, auto&& keeps, auto&& valueAt) {
  llvm::SmallVector<size_t> starts(size / kStretch + 2);
  starts[0] = out.size();
  forEachStretch(size, [&](size_t begin, size_t end) {
    size_t kept = 0;
    for (size_t i = begin; i < end; ++i) kept += keeps(i);
    starts[begin / kStretch + 1] = kept;
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  out.resize(starts.back());
  forEachStretch(size, [&](size_t begin, size_t end) {
    T* next = out.data() + starts[begin / kStretch];
    for (size_t i = begin; i < end; ++i) {
      if (keeps(i)) *next++ = valueAt(i);
    }
  });
}

}  // namespace spk
