// `spkc --verify`: an emulator against the simulator.
#pragma once

#include "runtime/session/target.h"

namespace spk::mapping {

struct VerifyOptions {
  uint64_t seed = 0;
  int threads = 1;
  /// The most ticks of a run, if the program itself does not say when to stop.
  Tick longestRun = 1'000'000;
  int64_t mostRuns = 4;
};

struct Verified {
  int64_t runs = 0;
  Tick ticks = 0;  ///< In all the runs.
  uint64_t spikes = 0;
};

/// Runs a chip's image with the program's own inputs, beside the simulator, which is given the
/// emulator's coins. Throws a located Error that shows the first spike that differs.
Verified verify(const Program& program, const Image& image, const VerifyOptions& options,
                Console& console);

}  // namespace spk::mapping
