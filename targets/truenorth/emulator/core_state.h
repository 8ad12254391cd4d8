// A running core, and the part of its tick that every neuron takes alike, done with SIMD.
#pragma once

#include "targets/truenorth/model/model.h"

namespace spk::truenorth {

/// The registers that each tick reads, a row for each. Neurons that they cannot describe, and
/// those that cross a threshold, are left to `settle`.
struct alignas(64) CoreState {
  enum Flag : uint8_t {
    LeakReversal = 1,
    Saturates = 2,  ///< Falling below `floor` needs no more than going back to it.
    Subtracts = 4,  ///< Its reset is linear.
    // From here on, a spike needs more than these rows.
    Special = 8,  ///< It has noise on its threshold, or a reset that is neither linear nor to 0.
    Raised = 16,  ///< In this run it was stopped at the lowest floor there is.
    Random = 32,  ///< It has a stochastic synapse or leak; `settle` adds those, and any leak.
    // From here on, it is left to `settle` on every tick.
    Irregular = 64,  ///< Its draws can matter even while it is between its thresholds.
    Lowered = 128,   ///< In this run it was stopped at the highest potential there is.
  };
  template <typename T>
  using Row = std::array<T, kCoreSize>;

  Row<int32_t> potential;
  Row<int32_t> threshold;
  Row<int32_t> floor;  ///< −β
  std::array<Row<int16_t>, kAxonTypes> weights;
  Row<int16_t> leak;
  Row<uint8_t> flags;
  const Crossbar* crossbar;
  int width;  ///< One past the last neuron in use.
};

struct Integration {
  int unsettled;  ///< How many neurons were left to `settle`.
  int synapticEvents;
};

/// Makes up for quiet ticks that were skipped.
void drift(CoreState& core, Tick ticks);

/// Adds one tick's weights and leak. Lists the neurons that are left to `settle` in `unsettled`,
/// which has room for 2 × kCoreSize.
Integration integrate(CoreState& core, const CoreBits& axons, int32_t* unsettled);

/// How many ticks without input surely leave no neuron to `settle`. It may be kNever.
Tick quietTicks(const CoreState& core);

}  // namespace spk::truenorth
