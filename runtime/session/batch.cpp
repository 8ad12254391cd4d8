#include "runtime/session/batch.h"

#include <omp.h>

#include <algorithm>

#include "runtime/session/ledger.h"
#include "runtime/support/limits.h"

namespace spk {
namespace {

/// One thread's share of a batch.
class Worker {
 public:
  Worker(const Image& image, const BatchPlan& plan, Ledger& ledger, int workers, Console& console)
      : manifest_(image.manifest()),
        plan_(plan),
        ledger_(ledger),
        console_(console),
        alone_(workers == 1),
        session_(image, std::max(1, plan.threads / workers), console) {
    session_.listen(plan.listener);
    session_.showProgress(ledger.size() == 1);
    if (plan.checkpoint) session_.pauseEvery(plan.checkpoint->options().interval);
  }

  /// Returns the seconds spent running.
  double work() {
    // A first run always begins, so that an interrupt leaves something to show.
    do {
      const RunRange taken = ledger_.take(1);
      if (taken.size() == 0) break;
      if (ledger_.size() > 1 && omp_get_thread_num() == 0)
        console_.progress("runs", taken.first, ledger_.size());
      run(taken.first);
    } while (!console_.interrupted());
    return seconds_;
  }

 private:
  void begin(int64_t run) {
    const RunKey key{plan_.seed, plan_.firstNumber + run, run % manifest_.runs};
    const std::string state = ledger_.pausedState(run);
    if (state.empty()) return session_.start(key, plan_.inputs);
    try {
      session_.restore(key, plan_.inputs, state, plan_.limitFor(manifest_));
    } catch (Error& error) {
      error.at({plan_.checkpoint->options().path});
      throw;
    }
  }

  void run(int64_t run) {
    begin(run);
    Ending ending = Ending::Paused;
    bool isOpen = true;
    while (ending == Ending::Paused) {
      ending = session_.proceed(plan_.limitFor(manifest_));
      // A lone run stays open at its limit, so that it can go on under a later one.
      isOpen = ending == Ending::AtLimit ? plan_.checkpoint && ledger_.size() == 1
                                         : ending != Ending::ForGood;
      if (isOpen && plan_.checkpoint)
        ledger_.pause(run, session_.save(), alone_, ending == Ending::AtLimit);
    }
    session_.conclude();
    std::vector<Reading> readings = session_.read();
    const RunStats stats = session_.stats();
    seconds_ += stats.seconds;
    isOpen ? ledger_.show(run, std::move(readings), stats)
           : ledger_.finish(run, {&readings, 1}, stats);
  }

  const Manifest& manifest_;
  const BatchPlan& plan_;
  Ledger& ledger_;
  Console& console_;
  bool alone_;
  Session session_;
  double seconds_ = 0;
};

/// The longest time. Not inlined, since Clang starts OpenMP in any function that may use it.
[[gnu::noinline]] double workTogether(int workers, Ledger& ledger,
                                      llvm::function_ref<double()> work) {
  double seconds = 0;
  std::exception_ptr failure;
#pragma omp parallel num_threads(workers) reduction(max : seconds)
  try {
    seconds = work();
  } catch (...) {
    ledger.abandon();
#pragma omp critical
    failure = std::current_exception();
  }
  if (failure) std::rethrow_exception(failure);
  return seconds;
}

}  // namespace

int64_t BatchPlan::runsOf(const Manifest& manifest) const {
  if (repeats > kMaxRuns / manifest.runs) {
    throw Error(Fault::Limit, "{} times {} runs is past the limit of {}", repeats, manifest.runs,
                kMaxRuns);
  }
  return repeats * manifest.runs;
}

Batch runBatch(const Image& image, const BatchPlan& plan, Console& console) {
  Ledger ledger(plan, image.manifest());
  const int workers =
      plan.listener ? 1 : static_cast<int>(std::min<int64_t>(plan.threads, ledger.size()));
  const auto work = [&] { return Worker(image, plan, ledger, workers, console).work(); };

  const double seconds = workers == 1 ? work() : workTogether(workers, ledger, work);
  Batch batch = ledger.close();
  batch.stats.seconds = seconds;
  return batch;
}

}  // namespace spk
