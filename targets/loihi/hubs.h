// Last resorts for a hub: a neuron with more senders than a core has axons, even when pooled.
#pragma once

#include "targets/loihi/registers.h"
#include "targets/mapping/chip_network.h"

namespace spk::loihi {

/// A synapse whose weight is one binary digit of a tunable weight.
struct Digit {
  Slot slot;  ///< Without its index.
  uint8_t value;
};
using Digits = llvm::DenseMap<uint32_t, Digit>;  ///< By synapse.

/// A hub needs axons for each of its delays. With a relay on the way, all those are 1.
void alignDelays(mapping::ChipNetwork& network, const CoreLimits& limits);

/// A tunable weight cannot be pooled. So each of its digits gets a gate, which the host opens or
/// shuts, and which sends a fixed weight. Assumes that such a synapse has a tick to spare.
Digits gateTunableWeights(mapping::ChipNetwork& network, const CoreLimits& limits);

}  // namespace spk::loihi
