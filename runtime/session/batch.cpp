#include "runtime/session/batch.h"

#include <llvm/ADT/ScopeExit.h>

#include <algorithm>

#include "runtime/session/ledger.h"
#include "runtime/support/crew.h"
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
  double work(bool showsProgress) {
    // A first run always begins, so that an interrupt leaves something to show.
    do {
      const RunRange taken = ledger_.take(1);
      if (taken.size() == 0) break;
      if (showsProgress && ledger_.size() > 1)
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
  std::vector<double> seconds(std::max(workers, 1));
  Crew(seconds.size()).run(seconds.size(), [&](size_t worker) {
    const auto stopOthers = llvm::make_scope_exit([&] { ledger.abandon(); });
    seconds[worker] = Worker(image, plan, ledger, seconds.size(), console).work(worker == 0);
  });
  Batch batch = ledger.close();
  batch.stats.seconds = std::ranges::max(seconds);
  return batch;
}

}  // namespace spk
