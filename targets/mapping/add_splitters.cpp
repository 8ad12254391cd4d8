// Spreads a large fan-out over a tree of repeaters, one tick for each level.
//
// Assumes `addDelayLines`. Guarantees that a neuron has at most `Timing::maxFanOut` synapses,
// apart from the few of its own timer or hold, which have no tick to give.
#include <algorithm>

#include "targets/mapping/passes.h"

namespace spk::mapping {

void addSplitters(Mapping& mapping, const Timing& timing) {
  ChipNetwork& network = mapping.network;
  if (network.synapses.size() <= timing.maxFanOut) return;
  const Lists<SynapseId> outgoing = network.outgoing();
  for (uint32_t sender = 0; sender < outgoing.size(); ++sender) {
    if (outgoing[sender].size() <= timing.maxFanOut) continue;
    const Tick margin = timing.margin(outgoing[sender].size());
    std::vector<SynapseId> leaves;
    for (const SynapseId synapse : outgoing[sender]) {
      if (network.synapses[synapse].delay > margin) leaves.push_back(synapse);
    }
    // Neighbours in the source tend to share a core, and then a message.
    std::ranges::stable_sort(leaves, {}, [&](SynapseId id) { return network.synapses[id].post; });

    // Built from the leaves up: each round puts one more level between the sender and them.
    std::vector<SynapseId> level = leaves;
    Tick depth = 0;
    for (; level.size() > timing.maxFanOut; ++depth) {
      std::vector<SynapseId> above;
      NeuronId splitter = kNoNeuron;
      for (size_t index = 0; index < level.size(); ++index) {
        if (index % timing.maxFanOut == 0) {
          splitter = network.addRepeater(Role::Splitter, NeuronId{sender}, 1);
          above.push_back(SynapseId(network.synapses.size() - 1));
        }
        network.reroute(level[index], splitter, 0);
      }
      level = std::move(above);
    }
    for (const SynapseId leaf : leaves) network.reroute(leaf, network.synapses[leaf].pre, depth);
  }
}

}  // namespace spk::mapping
