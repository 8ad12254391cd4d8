// Moves each neuron's voltages so that they suit a chip's comparator and reset.
//
// Assumes `addCoins`. Guarantees thresholds of 0 or more, and then:
//   Forgets    no reset, and a bias only to lift a threshold that was negative;
//   Keeps      reset 0, with a synapse from itself where the source's lay above the threshold;
//   Subtracts  reset threshold + 1 if the chip subtracts, or else 0, with a synapse for the rest.
// A neuron that leaks stays where it is unless its threshold is negative, as it leaks towards 0.
#include <cmath>

#include "targets/mapping/passes.h"

namespace spk::mapping {
namespace {

/// How far the neuron's 0 should move.
int64_t chooseOffset(const Mapping& mapping, NeuronId id) {
  const ChipNeuron& neuron = mapping.network.neurons[id];
  const auto [low, high] = mapping.network.thresholdRange(id);
  if (neuron.memory == Memory::Forgets || neuron.leaks()) return std::min<int64_t>(low, 0);
  if (neuron.memory == Memory::Keeps) return std::min(low, neuron.reset);
  if (!mapping.chip.subtracts) return low;
  if (low != high) {
    throw Error(Fault::Target, "{} cannot tune the threshold of '{}', whose reset subtracts",
                mapping.chip.name, mapping.nameOf(id))
        .at(mapping.locationOf(id))
        .help("tune its bias or its weights instead");
  }
  return std::min(low, low + 1 - neuron.reset);
}

/// Returns what is left of the reset for a synapse to do.
int64_t shiftMemory(Mapping& mapping, NeuronId id, int64_t offset) {
  ChipNeuron& neuron = mapping.network.neurons[id];
  const int64_t leaked = std::llround(neuron.decay * static_cast<double>(offset));
  neuron.bias -= leaked;
  mapping.network.changeInitial(id, [&](int64_t initial) { return initial - offset; });
  if (neuron.memory == Memory::Keeps) return std::exchange(neuron.reset, 0) - (offset - leaked);
  const int64_t own = mapping.chip.subtracts ? neuron.threshold + 1 : 0;
  return own - std::exchange(neuron.reset, own);
}

}  // namespace

void normalise(Mapping& mapping) {
  ChipNetwork& network = mapping.network;
  for (uint32_t index = 0; index < network.neurons.size(); ++index) {
    const NeuronId id{index};
    if (network.neurons[id].isInput()) continue;
    const int64_t offset = chooseOffset(mapping, id);
    network.raiseThreshold(id, -offset);
    if (id < mapping.sourceNeurons()) mapping.models[id].offset = offset;
    if (network.neurons[id].memory == Memory::Forgets) {
      network.neurons[id].bias = -offset;
    } else if (const int64_t rest = shiftMemory(mapping, id, offset); rest != 0) {
      network.connect(id, id, rest, 1);
      mapping.models[id].afterSpike = rest;
    }
  }
}

}  // namespace spk::mapping
