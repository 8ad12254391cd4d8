#include "runtime/support/buffer.h"

#include <sys/mman.h>

#include <cstdlib>
#include <new>

#include "runtime/support/borrowed.h"

namespace spk {
namespace {

/// What the next allocation of this thread gives, in place of new memory.
thread_local void* lent = nullptr;

}  // namespace

Buffer<int64_t> borrow(std::span<int64_t> words) {
  if (!words.empty()) lent = words.data();
  return Buffer<int64_t>(words.size());
}

void* allocateBulk(size_t bytes) {
  if (lent) return std::exchange(lent, nullptr);
  constexpr size_t kCacheLine = 64;
  constexpr size_t kHugePage = size_t{2} << 20;
  void* block = nullptr;
  if (bytes < kCacheLine) {
    block = std::malloc(bytes);
  } else if (posix_memalign(&block, bytes < kHugePage ? kCacheLine : kHugePage, bytes) != 0) {
    block = nullptr;
  }
  if (!block) throw std::bad_alloc();
  if (bytes >= kHugePage) madvise(block, bytes, MADV_HUGEPAGE);
  return block;
}

void freeBulk(void* block) noexcept { std::free(block); }

}  // namespace spk
