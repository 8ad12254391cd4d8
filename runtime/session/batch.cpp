#include "runtime/session/batch.h"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <mutex>

#include "runtime/support/limits.h"

namespace spk {

Batch runBatch(const Image& image, const BatchPlan& plan, Console& console) {
  const Manifest& manifest = image.manifest();
  if (plan.repeats > kMaxRuns / manifest.runs) {
    throw Error(Fault::Limit, "{} times {} runs is past the limit of {}", plan.repeats,
                manifest.runs, kMaxRuns);
  }
  const int64_t total = plan.repeats * manifest.runs;
  const int workers = plan.listener ? 1 : static_cast<int>(std::min<int64_t>(plan.threads, total));
  const std::optional<Tick> limit = plan.limitFor(manifest);

  Batch batch{std::vector<std::vector<Reading>>(total)};
  std::atomic<int64_t> next = 0;
  const auto work = [&] {
    RunStats stats;
    Session session(image, std::max(1, plan.threads / workers), console);
    session.listen(plan.listener);
    session.showProgress(total == 1);
    // The first run always begins, so that an interrupt leaves something to show.
    while (next == 0 || !console.interrupted()) {
      const int64_t run = next++;
      if (run >= total) break;
      if (total > 1 && omp_get_thread_num() == 0) console.progress("runs", run, total);
      session.start({plan.seed, plan.firstNumber + run, run % manifest.runs}, plan.inputs);

      session.finish(limit);
      batch.runs[run] = session.read();
      stats += session.stats();
    }
    return stats;
  };

  if (workers == 1) {
    batch.stats = work();
  } else {
    std::mutex merging;
    std::exception_ptr failure;
#pragma omp parallel num_threads(workers)
    try {
      const RunStats stats = work();
      const std::lock_guard lock(merging);
      const double longest = std::max(batch.stats.seconds, stats.seconds);
      batch.stats += stats;
      batch.stats.seconds = longest;
    } catch (...) {
      const std::lock_guard lock(merging);
      failure = std::current_exception();
      next = total;
    }
    if (failure) std::rethrow_exception(failure);
  }
  batch.runs.resize(std::min<int64_t>(next, total));
  return batch;
}

}  // namespace spk
