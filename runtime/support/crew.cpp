#include "runtime/support/crew.h"

#include <hwy/cache_control.h>

#include <chrono>
#include <system_error>

namespace spk {

Crew::Crew(size_t threads) : shares_(threads) {
  workers_.reserve(threads);
  try {
    for (size_t i = 1; i < threads; ++i) workers_.emplace_back(&Share::serve, &shares_[i]);
  } catch (const std::system_error&) {
    // The system allows no more threads, so the caller will do their shares.
  }
}

Crew::~Crew() {
  for (Share& share : shares_) share.announce(Dismissed);
}

void Crew::run(size_t count, llvm::function_ref<void(size_t)> task) {
  for (size_t i = shares_.size(); i-- > 0;) {
    Share& share = shares_[i];
    // Rounding up gives the caller a share, however few the tasks.
    share.begin = (count * i + shares_.size() - 1) / shares_.size();
    share.end = (count * (i + 1) + shares_.size() - 1) / shares_.size();
    share.task = task;
    if (share.begin < share.end) share.announce(Offered);
  }
  for (Share& share : shares_) share.doUnlessTaken();

  std::exception_ptr failure;
  for (Share& share : shares_) {
    share.awaitChange(Taken);
    if (!share.failure) continue;
    if (!failure) failure = share.failure;
    share.failure = nullptr;
  }
  if (failure) std::rethrow_exception(failure);
}

void Crew::Share::doUnlessTaken() {
  State expected = Offered;
  if (state.load() != Offered || !state.compare_exchange_strong(expected, Taken)) return;
  try {
    for (size_t i = begin; i < end; ++i) task(i);
  } catch (...) {
    failure = std::current_exception();
  }
  announce(Idle);
}

/// Spins for about as long as waking a thread would take, and then sleeps.
Crew::State Crew::Share::awaitChange(State from) const {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::microseconds kPatience{50};
  if (const State current = state.load(); current != from) return current;
  const auto deadline = Clock::now() + kPatience;
  while (state.load() == from && Clock::now() < deadline) hwy::Pause();
  state.wait(from);
  return state.load();
}

void Crew::Share::announce(State to) {
  state.store(to);
  state.notify_all();
}

void Crew::Share::serve() {
  for (State seen = Idle; seen != Dismissed;) {
    if (seen == Offered) doUnlessTaken();
    seen = seen == Offered ? state.load() : awaitChange(seen);
  }
}

}  // namespace spk
