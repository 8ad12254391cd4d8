// The work stays on the caller's thread and only changes stacks. That takes under a microsecond,
// where starting a thread would take longer than a step of a loaded network does.
#include "runtime/support/stack.h"

#include <llvm/Support/ErrorHandling.h>
#include <sanitizer/common_interface_defs.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <cstdint>
#include <mutex>
#include <utility>

#include "runtime/support/error.h"

// Null unless AddressSanitizer is linked in, which must be told of each change of stacks.
#pragma weak __sanitizer_start_switch_fiber
#pragma weak __sanitizer_finish_switch_fiber

namespace spk {
namespace {

constexpr size_t kStackBytes = 256 << 20;
/// The rest is enough for the deepest expression that the parser accepts.
constexpr size_t kUsableBytes = 192 << 20;
/// AddressSanitizer loses track of a stack if an exception comes from deeper than 64 MB.
constexpr size_t kUsableBytesIfSanitized = 56 << 20;
constexpr size_t kGuardBytes = 1 << 20;

thread_local uintptr_t lowestAddress = 0;  ///< 0 unless the thread is on its large stack.

/// Only the pages that are touched take memory.
struct Stack {
  Stack() {
    if (base == MAP_FAILED) {
      throw Error(Fault::Run, "out of memory")
          .help("spk needs 400 MB of address space to start, little of which it uses");
    }
    mprotect(base, kGuardBytes, PROT_NONE);
  }
  /// A call of `exit` gets here while the stack is still in use.
  ~Stack() {
    if (lowestAddress == 0) munmap(base, kStackBytes);
  }

  void* base = mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
};

thread_local llvm::function_ref<void()> currentWork;
thread_local std::exception_ptr failure;

void doWork() {
  const void* callerBase = nullptr;
  size_t callerBytes = 0;
  if (__sanitizer_finish_switch_fiber)
    __sanitizer_finish_switch_fiber(nullptr, &callerBase, &callerBytes);
  try {
    currentWork();
  } catch (...) {
    failure = std::current_exception();
  }
  if (__sanitizer_start_switch_fiber)
    __sanitizer_start_switch_fiber(nullptr, callerBase, callerBytes);
}

/// LLVM's containers would abort.
void throwBadAlloc(void* /*data*/, const char* /*reason*/, bool /*diagnose*/) {
  throw std::bad_alloc();
}

}  // namespace

void runOnLargeStack(llvm::function_ref<void()> work) {
  if (lowestAddress != 0) return work();
  static std::once_flag once;
  std::call_once(once, llvm::install_bad_alloc_error_handler, throwBadAlloc, nullptr);

  thread_local const Stack stack;
  ucontext_t caller;
  ucontext_t callee;
  getcontext(&callee);
  callee.uc_stack = {.ss_sp = stack.base, .ss_size = kStackBytes};
  callee.uc_link = &caller;
  makecontext(&callee, doWork, 0);

  currentWork = work;
  lowestAddress = reinterpret_cast<uintptr_t>(stack.base) + kStackBytes -
                  (__sanitizer_start_switch_fiber ? kUsableBytesIfSanitized : kUsableBytes);
  void* saved = nullptr;
  if (__sanitizer_start_switch_fiber)
    __sanitizer_start_switch_fiber(&saved, stack.base, kStackBytes);
  swapcontext(&caller, &callee);
  if (__sanitizer_finish_switch_fiber) __sanitizer_finish_switch_fiber(saved, nullptr, nullptr);
  lowestAddress = 0;
  if (failure) std::rethrow_exception(std::exchange(failure, nullptr));
}

void checkStack() {
  if (reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < lowestAddress)
    throw Error(Fault::Run, "the program nests too deeply");
}

}  // namespace spk
