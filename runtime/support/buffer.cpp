#include "runtime/support/buffer.h"

#include <sys/mman.h>

#include <cstdlib>
#include <new>

namespace spk {

void* allocateBulk(size_t bytes) {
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
