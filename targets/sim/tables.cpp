#include "targets/sim/tables.h"

#include <llvm/Support/MathExtras.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/support/error.h"

namespace spk::sim {

void releasePages(std::span<const std::byte> mapped) {
  const auto address = reinterpret_cast<uintptr_t>(mapped.data());
  const uintptr_t first = llvm::alignTo(address, getpagesize());
  const uintptr_t end = llvm::alignDown(address + mapped.size(), getpagesize());
  if (first >= end) return;
  madvise(const_cast<std::byte*>(mapped.data()) + (first - address), end - first, MADV_DONTNEED);
}

size_t Tables::placeOfLearning(SynapseId synapse) const {
  const auto found = std::ranges::lower_bound(learning, synapse, {}, &LearningSynapse::id);
  if (found == learning.end() || found->id != synapse) {
    throw Error(Fault::Run, "synapse {} does not learn, so it has no weight to report",
                uint32_t{synapse});
  }
  return found - learning.begin();
}

void Tables::release(uint32_t end) const {
  if (!passesThrough || end == 0) return;
  for (const auto bytes : {std::as_bytes(routes), weightBytes, std::as_bytes(delays)})
    releasePages(bytes.first(bytes.size() / routes.size() * end));
}

}  // namespace spk::sim
