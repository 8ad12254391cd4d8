// Threads that share tasks, even ones only microseconds long.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <atomic>
#include <cstdint>
#include <exception>
#include <thread>
#include <vector>

namespace spk {

/// Unlike an OpenMP team, a crew never waits for a thread that has not begun its share: the caller
/// does that share itself. So on a machine with no core to spare it is as fast as one thread.
class Crew {
 public:
  /// The caller of `run` is one of the threads.
  explicit Crew(size_t threads);
  ~Crew();

  /// Calls `task` with each number below `count`. A number stays with one thread where possible,
  /// and so its data in one cache. If tasks throw, so does this, the same for any timing.
  void run(size_t count, llvm::function_ref<void(size_t)> task);

 private:
  enum State : uint32_t { Idle, Offered, Taken, Dismissed };

  /// One thread's consecutive tasks.
  struct alignas(64) Share {
    std::atomic<State> state = Idle;
    size_t begin = 0;
    size_t end = 0;
    llvm::function_ref<void(size_t)> task;
    std::exception_ptr failure;

    void doUnlessTaken();
    State awaitChange(State from) const;
    void announce(State to);
    void serve();
  };

  std::vector<Share> shares_;
  std::vector<std::jthread> workers_;
};

}  // namespace spk
