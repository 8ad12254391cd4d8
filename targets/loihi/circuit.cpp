#include "targets/loihi/circuit.h"

#include <algorithm>

namespace spk::loihi {

Circuit::Circuit(const Configuration& configuration, uint32_t neurons)
    : configuration(configuration), senderOf(neurons, kNoNeuron) {
  for (const Core& core : configuration.cores) addCore(core);
  for (uint32_t neuron = 0; neuron < neurons; ++neuron) {
    if (senderOf[neuron] != kNoNeuron) continue;
    senderOf[neuron] = neuronOf.size();
    neuronOf.push_back(NeuronId{neuron});
  }
  addRoutes();
}

void Circuit::addCore(const Core& core) {
  const uint32_t first = somas.size();
  const DendriteSharedCfg& shared = core.dendriteSharedCfg;
  for (size_t cx = 0; cx < core.cxCfg.size(); ++cx) {
    const CxProfileCfg& profile = core.cxProfileCfg[core.cxCfg[cx].cxProfile];
    Soma& soma = somas.emplace_back();
    soma.bias = core.cxCfg[cx].bias * (1 << core.cxCfg[cx].biasExp);
    soma.threshold = core.thresholdOf(cx) * kUnit;
    soma.keepU = static_cast<int16_t>(kFullDecay - profile.decayU - shared.dsOffset);
    soma.keepV = static_cast<int16_t>(kFullDecay - profile.decayV - shared.dmOffsets);
    soma.core = firstCompartment.size() - 1;
    soma.refractDelay = profile.refractDelay;
    soma.noisy = profile.enableNoise;
    senderOf[core.labels[cx].neuron] = neuronOf.size();
    neuronOf.push_back(NeuronId(core.labels[cx].neuron));
  }
  initial.insert(initial.end(), core.cxState.begin(), core.cxState.end());
  for (const SynapseEntry& synapse : core.synapses) {
    contacts.push_back({first + synapse.CIdx,
                        static_cast<int16_t>(core.formatOf(synapse).weightOf(synapse.Wgt)),
                        static_cast<uint8_t>(synapse.Dly + 1)});
  }
  firstCompartment.push_back(somas.size());
  firstContact.push_back(contacts.size());
}

void Circuit::addRoutes() {
  const std::vector<int> coreAt = configuration.coresByPlace();
  Buffer<uint32_t> senders;
  Buffer<Route> all;
  const auto add = [&](uint32_t sender, int32_t chipId, int32_t coreId, int32_t axonId) {
    const uint32_t core = coreAt[configuration.placeOf(chipId, coreId)];
    const auto [first, length] = configuration.cores[core].synapseMap[axonId];
    senders.push_back(sender);
    all.push_back({core, firstContact[core] + first, static_cast<uint32_t>(length)});
  };
  for (size_t core = 0; core < configuration.cores.size(); ++core) {
    for (const DiscreteAxon& axon : configuration.cores[core].discreteAxons) {
      add(firstCompartment[core] + axon.srcCxId, axon.dstChipId, axon.dstCoreId, axon.dstSynMapId);
    }
  }
  for (const InputAxon& axon : configuration.inputs) {
    add(senderOf[axon.neuron], axon.chipId, axon.coreId, axon.axonId);
  }
  const auto bySender = mapping::Lists<uint32_t>::group(
      all.size(), neuronOf.size(), [&](uint32_t route) { return senders[route]; });
  for (size_t sender = 0; sender < bySender.size(); ++sender) {
    for (const uint32_t route : bySender[sender]) routes.add(all[route]);
    routes.endList();
  }
}

void Circuit::write(uint32_t core, const Slot& slot, int64_t value) {
  const uint32_t compartment = firstCompartment[core] + slot.index;
  const auto number = static_cast<int32_t>(slot.base + slot.scale * value);
  switch (slot.field) {
    case Slot::kVth:
      somas[compartment].threshold = std::clamp(number, 0, kMaxThreshold) * kUnit;
      break;
    case Slot::kBias: somas[compartment].bias = number; break;
    case Slot::kU: initial[compartment].u = number; break;
    case Slot::kV: initial[compartment].v = number; break;
    default:
      const Core& registers = configuration.cores[core];
      const SynapseFmt& format = registers.formatOf(registers.synapses[slot.index]);
      const int32_t wgt = slot.digitsOf(value) * format.step() * (slot.scale < 0 ? -1 : 1);
      contacts[firstContact[core] + slot.index].weight = static_cast<int16_t>(format.weightOf(wgt));
  }
}

}  // namespace spk::loihi
