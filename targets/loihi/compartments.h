// How a mapped neuron becomes a compartment.
//
//   Keeps      v keeps everything, and u nothing.
//   Forgets    Both keep nothing. That takes `dmOffsets` 1, with which no v on the core can keep
//              everything. But decayV 4095 alone also clears any v below 4096, so a gate whose
//              sums are small can live among integrators.
//   Subtracts  u keeps everything, which takes `dsOffset` 0, and v nothing. Firing leaves u alone.
//
// A coin is voltage noise of 1 … 256, which spans 4 units. So its neuron's numbers are multiplied
// by 4, and its bias puts a voltage of 1 above the threshold within reach of `chance` noise values.
#pragma once

#include "targets/loihi/registers.h"
#include "targets/mapping/passes.h"

namespace spk::loihi {

constexpr int32_t kCoinGain = mapping::kCertain / kUnit;

class Compartments {
 public:
  Compartments(const mapping::Mapping& mapping, const mapping::Lists<SynapseId>& incoming,
               const CoreLimits& limits);

  /// Those of one kind agree on a core's shared settings, and have no more profiles than it holds.
  uint32_t kindOf(NeuronId neuron) const { return kinds_[neuron]; }
  /// Fills in all of a core's tables that have to do with its compartments, except the probes.
  void configure(std::span<const NeuronId> members, Core& core) const;

 private:
  void addThresholds(std::span<const NeuronId> members, Core& core) const;
  void addSlots(NeuronId neuron, int32_t cx, Core& core) const;

  const mapping::ChipNetwork& network_;
  CoreLimits limits_;
  std::vector<uint32_t> kinds_;
};

/// What a neuron's weights are multiplied by.
inline int32_t gainOf(const mapping::ChipNetwork& network, NeuronId neuron) {
  return network.hasCoin(neuron) ? kCoinGain : 1;
}

}  // namespace spk::loihi
