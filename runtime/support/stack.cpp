#include "runtime/support/stack.h"

#include <llvm/Support/thread.h>

#include <cstdint>

#include "runtime/support/error.h"

namespace spk {
namespace {

constexpr unsigned kStackBytes = 256 << 20;
/// Enough for the deepest expression that the parser accepts.
constexpr unsigned kReserveBytes = 64 << 20;

thread_local uintptr_t lowestAddress = 0;

uintptr_t stackAddress() { return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)); }

}  // namespace

void runOnLargeStack(llvm::function_ref<void()> work) {
  if (lowestAddress != 0) return work();
  std::exception_ptr failure;
  llvm::thread(llvm::Optional<unsigned>(kStackBytes), [&] {
    lowestAddress = stackAddress() - (kStackBytes - kReserveBytes);
    try {
      work();
    } catch (...) {
      failure = std::current_exception();
    }
  }).join();
  if (failure) std::rethrow_exception(failure);
}

void checkStack() {
  if (stackAddress() < lowestAddress) throw Error(Fault::Run, "the program nests too deeply");
}

}  // namespace spk
