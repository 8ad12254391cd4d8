#include "runtime/support/stack.h"

#include <llvm/Support/ErrorHandling.h>
#include <pthread.h>

#include <mutex>

#include <cstdint>

#include "runtime/support/error.h"

namespace spk {
namespace {

constexpr unsigned kStackBytes = 256 << 20;
/// Enough for the deepest expression that the parser accepts.
constexpr unsigned kReserveBytes = 64 << 20;

thread_local uintptr_t lowestAddress = 0;

uintptr_t stackAddress() { return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)); }

struct Task {
  llvm::function_ref<void()> work;
  std::exception_ptr failure;
};

void* runTask(void* argument) {
  Task& task = *static_cast<Task*>(argument);
  lowestAddress = stackAddress() - (kStackBytes - kReserveBytes);
  try {
    task.work();
  } catch (...) {
    task.failure = std::current_exception();
  }
  return nullptr;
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

  Task task{work};
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_t thread{};
  const int problem = pthread_create(&thread, &attributes, runTask, &task);
  pthread_attr_destroy(&attributes);
  if (problem != 0) {
    throw Error(Fault::Run, "out of memory")
        .help("spk needs 400 MB of address space to start, little of which it uses");
  }
  pthread_join(thread, nullptr);
  if (task.failure) std::rethrow_exception(task.failure);
}

void checkStack() {
  if (stackAddress() < lowestAddress) throw Error(Fault::Run, "the program nests too deeply");
}

}  // namespace spk
