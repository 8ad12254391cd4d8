#include "runtime/support/parallel.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/Threading.h>

#include <exception>
#include <mutex>

#include "runtime/support/crew.h"

namespace spk {
namespace {

/// More would only wait for memory.
constexpr unsigned kMostThreads = 16;

std::atomic<size_t> threadLimit = kMostThreads;
std::atomic_flag crewIsBusy;

/// Never destroyed, since a forked process has no threads to join.
Crew& bulkCrew() {
  static Crew* const crew =
      new Crew(std::min(llvm::hardware_concurrency().compute_thread_count(), kMostThreads));
  return *crew;
}

}  // namespace

void limitBulkThreads(int threads) { threadLimit = std::max(threads, 1); }

void forEachPart(size_t count, llvm::function_ref<void(size_t)> work) {
  const size_t threads = std::min<size_t>(count, threadLimit);
  if (threads <= 1 || crewIsBusy.test_and_set()) {
    for (size_t i = 0; i < count; ++i) work(i);
    return;
  }
  std::atomic<size_t> next = 0;
  std::mutex failing;
  size_t firstFailed = count;
  std::exception_ptr failure;
  const auto takeParts = [&](size_t /*thread*/) {
    for (size_t i = next++; i < count; i = next++) {
      try {
        work(i);
      } catch (...) {
        next = count;
        const std::lock_guard lock(failing);
        if (i < firstFailed)
          std::tie(firstFailed, failure) = std::pair(i, std::current_exception());
      }
    }
  };
  const auto release = llvm::make_scope_exit([] { crewIsBusy.clear(); });
  bulkCrew().run(threads, takeParts);
  if (failure) std::rethrow_exception(failure);
}

void doAll(size_t size, std::initializer_list<llvm::function_ref<void()>> jobs) {
  if (size > kStretch) return forEachPart(jobs.size(), [&](size_t i) { jobs.begin()[i](); });
  for (const auto& job : jobs) job();
}

void forEachStretch(size_t size, llvm::function_ref<void(size_t, size_t)> work) {
  if (size <= kStretch) return work(0, size);
  forEachPart((size + kStretch - 1) / kStretch,
              [&](size_t i) { work(i * kStretch, std::min(size, (i + 1) * kStretch)); });
}

}  // namespace spk
