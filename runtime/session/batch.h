// All the runs of one image. Independent runs share out the threads.
#pragma once

#include "runtime/session/session.h"

namespace spk {

class Checkpoint;

struct RunRange {
  int64_t first;
  int64_t end;

  int64_t size() const { return end - first; }
};

struct BatchPlan {
  uint64_t seed = 0;
  uint64_t firstNumber = 0;      ///< The runs take consecutive numbers from here.
  int64_t repeats = 1;           ///< Of the manifest's own `runs`.
  std::optional<int64_t> steps;  ///< Replaces `stop after`.
  InputTrains inputs;
  int threads = 1;
  /// With a listener, the runs go one after another.
  SpikeListener* listener = nullptr;
  /// The runs go on from it, and are saved to it.
  Checkpoint* checkpoint = nullptr;
  /// This process's share, if others do the rest. It has no checkpoint.
  std::optional<RunRange> only;

  /// Throws if they are past the limit.
  int64_t runsOf(const Manifest& manifest) const;
  std::optional<Tick> limitFor(const Manifest& manifest) const {
    return steps ? std::min(ticksIn(*steps, manifest.ticksPerStep), kNever - 1)
                 : manifest.stopAfter;
  }
};

struct Batch {
  /// Each run's readings. After an interrupt, only the runs that began.
  std::vector<std::vector<Reading>> runs;
  RunStats stats;  ///< Sums, except that `seconds` is the time that passed.
};

Batch runBatch(const Image& image, const BatchPlan& plan, Console& console);

}  // namespace spk
