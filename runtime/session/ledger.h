// Hands out the runs of a batch, takes their results, and keeps the checkpoint up to date.
#pragma once

#include <mutex>

#include "runtime/session/checkpoint.h"

namespace spk {

/// Any thread may use it. Runs are independent, so what it holds at any moment can be saved.
class Ledger {
 public:
  Ledger(const BatchPlan& plan, const Manifest& manifest);

  int64_t size() const { return all_.size(); }
  /// Up to `most` consecutive runs that are neither finished nor taken. None if there are no more.
  RunRange take(int64_t most);
  /// Hands out no more.
  void abandon();

  /// The state from which a run goes on, or "" if it starts afresh.
  std::string pausedState(int64_t run);
  /// Notes where a run has got to. If it is the only one at work, that is saved at once.
  void pause(int64_t run, std::string state, bool alone, bool complete);
  /// Takes the readings of consecutive runs.
  void finish(int64_t first, std::span<std::vector<Reading>> readings, const RunStats& stats);
  /// Takes the readings so far of a run that is paused.
  void show(int64_t run, std::vector<Reading> readings, const RunStats& stats);

  /// Saves what is unsaved, and gives the runs up to the first that has nothing to show.
  Batch close();

 private:
  void save(bool complete);

  std::mutex mutex_;
  Checkpoint* checkpoint_;
  RunRange all_;
  Progress own_;  ///< Used if there is no checkpoint.
  Progress& progress_;
  int64_t next_;
  bool unsaved_ = false;
  std::map<int64_t, RunStats> shown_;
};

}  // namespace spk
