#pragma once

#include <algorithm>
#include <ostream>
#include <vector>

#include "runtime/session/machine.h"

namespace spk {

inline void PrintTo(const Spike& spike, std::ostream* out) {
  *out << spike.neuron << '@' << spike.tick;
}

namespace testing {

/// Keeps every spike, sorted, and asks for a stop at the first tick from `stopFrom` on.
struct SpikeLog : SpikeSink {
  std::vector<Spike> spikes;
  Tick stopFrom = kNever;

  bool onSpikes(Tick tick, std::span<const NeuronId> neurons) override {
    for (const NeuronId neuron : neurons) spikes.push_back({tick, neuron});
    std::sort(spikes.end() - std::ssize(neurons), spikes.end());
    return tick < stopFrom;
  }
};

}  // namespace testing
}  // namespace spk
