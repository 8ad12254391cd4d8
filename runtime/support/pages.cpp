#include "runtime/support/pages.h"

#include <llvm/Support/MathExtras.h>
#include <sys/mman.h>
#include <unistd.h>

namespace spk {

void releasePages(std::span<const std::byte> bytes) {
  const auto address = reinterpret_cast<uintptr_t>(bytes.data());
  const uintptr_t first = llvm::alignTo(address, getpagesize());
  const uintptr_t end = llvm::alignDown(address + bytes.size(), getpagesize());
  if (first >= end) return;
  madvise(const_cast<std::byte*>(bytes.data()) + (first - address), end - first, MADV_DONTNEED);
}

}  // namespace spk
