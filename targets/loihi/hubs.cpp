#include "targets/loihi/hubs.h"

namespace spk::loihi {
namespace {

using namespace mapping;

std::vector<SynapseId> synapsesIntoHubs(const ChipNetwork& network, const CoreLimits& limits) {
  const Lists<SynapseId> incoming = network.incoming();
  std::vector<SynapseId> synapses;
  for (size_t id = 0; id < incoming.size(); ++id) {
    if (std::ssize(incoming[id]) <= limits.mostSenders()) continue;
    synapses.insert(synapses.end(), incoming[id].begin(), incoming[id].end());
  }
  return synapses;
}

}  // namespace

void alignDelays(ChipNetwork& network, const CoreLimits& limits) {
  for (const SynapseId id : synapsesIntoHubs(network, limits)) {
    const NeuronId sender = network.synapses[id].pre;
    const Tick early = network.synapses[id].delay - 1;
    if (early > 0) network.reroute(id, network.addRepeater(Role::Relay, sender, early), early);
  }
}

Digits gateTunableWeights(ChipNetwork& network, const CoreLimits& limits) {
  Digits digits;
  for (const SynapseId id : synapsesIntoHubs(network, limits)) {
    Register* tunable = network.find(Register::Field::Weight, id);
    if (!tunable) continue;
    const auto [pre, post, weight, delay] = network.synapses[id];
    const auto registerId = static_cast<int32_t>(tunable - network.registers().data());
    for (const int32_t sign : {1, -1}) {
      const int64_t largest = sign * (sign > 0 ? tunable->range.high : tunable->range.low);
      for (int32_t shift = 0; largest >> shift > 0; ++shift) {
        const NeuronId gate = network.addRepeater(Role::Relay, pre, delay - 1);
        const Slot slot{registerId, Slot::kWgt, 0, sign, 0, shift, 1};
        digits[network.synapses.size() - 1] = {slot, static_cast<uint8_t>(slot.digitsOf(weight))};
        network.move(*tunable, Register::Field::Weight, network.synapses.size() - 1);
        network.connect(gate, post, sign * (int64_t{1} << shift), 1);
      }
    }
    network.synapses[id].weight = 0;
  }
  return digits;
}

}  // namespace spk::loihi
