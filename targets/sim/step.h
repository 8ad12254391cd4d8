// The neuron model in vector code, for whichever instruction set the processor has.
#pragma once

#include <tuple>

#include "targets/sim/cells.h"

namespace spk::sim {

struct Outcome {
  uint32_t fired;  ///< How many of `Cells::fired` hold this tick's spikes.
  bool needsWiderLanes;
};

/// Runs a tick, and zeroes the arrivals that it took.
template <typename Lane, typename Sum>
using Step = Outcome (*)(Cells&, Lanes<Lane>&, Sum* arrivals, Tick);

template <typename Lane>
struct Routines {
  /// Null for sums that the lanes cannot hold.
  using Steps = std::tuple<Step<Lane, int16_t>, Step<Lane, int32_t>, Step<Lane, double>>;

  Steps sweep;        ///< Of every chunk.
  Steps sweepAtOnce;  ///< The same, for a few chunks whose draws are the model's own.
  Steps visit;        ///< Of `Cells::visits`, where it leaves those that are awake afterwards.
  /// Leaves in `Cells::visits` only those that are awake.
  void (*dropSleepers)(Cells&, Lanes<Lane>&);
  /// Runs the ticks before `now` that the chunks skipped. Stops with false if the lanes are too
  /// narrow for that.
  bool (*catchUp)(Cells&, Lanes<Lane>&, std::span<const uint32_t> chunks, Tick now);
};

using AllRoutines = std::tuple<Routines<int16_t>, Routines<int32_t>, Routines<double>>;

const AllRoutines& bestRoutines();

}  // namespace spk::sim
