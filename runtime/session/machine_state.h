// A run between two ticks, in the model's own terms: no lanes, blocks or ranks show in it.
#pragma once

#include <map>

#include "runtime/network/ids.h"
#include "runtime/support/buffer.h"

namespace spk {

class Archive;

/// What is on its way to arrive at one tick.
struct Due {
  Buffer<NeuronId> targets;
  Buffer<double> weights;  ///< A target's weights are summed in this order.
  /// The learning synapses that spikes are crossing, by their place in order of id.
  Buffer<uint32_t> learners;

  void add(NeuronId target, double weight) {
    targets.push_back(target);
    weights.push_back(weight);
  }
};

/// An entry with nothing in it stands for weights that cancel, which still put off silence.
using InFlight = std::map<Tick, Due>;

struct MachineState {
  Tick now = 0;
  uint64_t synapticEvents = 0;
  Buffer<double> voltages;
  Buffer<double> currents;  ///< 0 where a current does not outlast its tick.
  InFlight inFlight;

  // These are empty if nothing learns. A tick of -1 means never.
  Buffer<double> learntWeights;  ///< Of each learning synapse, in order of id.
  Buffer<Tick> lastArrivals;     ///< Likewise.
  Buffer<Tick> lastFirings;      ///< Of each neuron.

  /// At tick 0, with all zero and nothing in flight.
  static MachineState sized(size_t neurons, size_t learners);
  /// Leaves one sum for each target and tick, in order, so that equal states have equal bytes.
  void normalize();
  /// Throws an Error unless a machine of this size can safely take the state.
  void check(size_t neurons, size_t learners) const;
};

void transfer(Archive& archive, Due& due);
void transfer(Archive& archive, MachineState& state);

}  // namespace spk
