#include "targets/loihi/circuit.h"

#include <algorithm>

namespace spk::loihi {
namespace {

constexpr uint32_t kUnset = std::numeric_limits<uint32_t>::max();

}  // namespace

Circuit::Circuit(const Configuration& configuration, uint32_t neurons)
    : configuration(configuration), senderOf(neurons, kUnset) {
  for (const Core& core : configuration.cores) addCore(core);
  for (uint32_t neuron = 0; neuron < neurons; ++neuron) {
    if (senderOf[neuron] != kUnset) continue;
    senderOf[neuron] = neuronOf.size();
    neuronOf.push_back(NeuronId{neuron});
  }
  addRoutes();
  contacts.insert(contacts.end(), kShortAxon, Contact());
}

void Circuit::addCore(const Core& core) {
  const uint32_t first = compartments();
  const size_t count = banks.size() + (core.cxCfg.size() + kBankSize - 1) / kBankSize;
  const DendriteSharedCfg& shared = core.dendriteSharedCfg;
  banks.resize(count, {.core = static_cast<uint32_t>(firstCompartment.size() - 1),
                       .lowestVoltage = 1 - (1 << shared.negVmLimit),
                       .highestVoltage = (1 << (9 + 2 * shared.posVmLimit)) - 1});
  registers.resize(count, {});
  initial.resize(count, {});
  neuronOf.resize(count * kBankSize, kNoNeuron);
  firstCompartment.push_back(count * kBankSize);
  axonStarts_.emplace_back(core.synapseMap.size(), kUnset);

  for (uint32_t cx = 0, id = first; cx < core.cxCfg.size(); ++cx, ++id) {
    const CxProfileCfg& profile = core.cxProfileCfg[core.cxCfg[cx].cxProfile];
    const int32_t keepU = kFullDecay - profile.decayU - shared.dsOffset;
    const int32_t keepV = kFullDecay - profile.decayV - shared.dmOffsets;
    at(registers, &BankRegisters::bias, id) = core.cxCfg[cx].bias * (1 << core.cxCfg[cx].biasExp);
    at(registers, &BankRegisters::threshold, id) = core.thresholdOf(cx) * kUnit;
    at(registers, &BankRegisters::keepU, id) = keepU;
    at(registers, &BankRegisters::keepV, id) = keepV;
    at(registers, &BankRegisters::refractoryTicks, id) = profile.refractDelay - 1;
    at(initial, &BankState::u, id) = core.cxState[cx].u;
    at(initial, &BankState::v, id) = core.cxState[cx].v;
    banks[id / kBankSize].noisy |= profile.enableNoise << id % kBankSize;
    banks[id / kBankSize].plain &=
        keepU == 0 && profile.refractDelay == 1 && (keepV <= 1 || keepV == kFullDecay);
    senderOf[core.labels[cx].neuron] = id;
    neuronOf[id] = NeuronId(core.labels[cx].neuron);
  }
}

void Circuit::addRoutes() {
  struct Axon {
    uint32_t sender;
    uint32_t core;
    int32_t id;
  };
  size_t synapses = 0;
  for (const Core& core : configuration.cores) synapses += core.synapses.size();
  contacts.reserve(synapses + kShortAxon);

  const std::vector<int> coreAt = configuration.coresByPlace();
  Buffer<Axon> axons;
  const auto add = [&](uint32_t sender, int32_t chipId, int32_t coreId, int32_t axonId) {
    axons.push_back(
        {sender, static_cast<uint32_t>(coreAt[configuration.placeOf(chipId, coreId)]), axonId});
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
      axons.size(), neuronOf.size(), [&](uint32_t index) { return axons[index].sender; });
  for (size_t sender = 0; sender < bySender.size(); ++sender) {
    for (const uint32_t index : bySender[sender])
      routes.add(routeTo(axons[index].core, axons[index].id));
    routes.endList();
  }
}

Route Circuit::routeTo(uint32_t core, int32_t axon) {
  const Core& target = configuration.cores[core];
  const auto [first, length] = target.synapseMap[axon];
  uint32_t& start = axonStarts_[core][axon];
  if (start == kUnset) {
    start = contacts.size();
    for (const SynapseEntry& synapse : std::span(target.synapses).subspan(first, length)) {
      contacts.push_back({firstCompartment[core] + synapse.CIdx,
                          static_cast<int16_t>(target.formatOf(synapse).weightOf(synapse.Wgt)),
                          static_cast<uint16_t>(synapse.Dly + 1)});
      longestDelay = std::max(longestDelay, contacts.back().delay);
    }
  }
  return {core, start, static_cast<uint32_t>(length)};
}

NeuronId Circuit::ownerOf(uint32_t sender) const {
  if (sender >= compartments()) return neuronOf[sender];
  const uint32_t core = coreOf(sender);
  return NeuronId(configuration.cores[core].labels[sender - firstCompartment[core]].owner);
}

void Circuit::write(uint32_t core, const Slot& slot, int64_t value) {
  const uint32_t id = firstCompartment[core] + slot.index;
  const auto number = static_cast<int32_t>(slot.base + slot.scale * value);
  switch (slot.field) {
    case Slot::kVth:
      at(registers, &BankRegisters::threshold, id) = std::clamp(number, 0, kMaxThreshold) * kUnit;
      break;
    case Slot::kBias: at(registers, &BankRegisters::bias, id) = number; break;
    case Slot::kU: at(initial, &BankState::u, id) = number; break;
    case Slot::kV: at(initial, &BankState::v, id) = number; break;
    default: writeWeight(core, slot, value);
  }
}

void Circuit::writeWeight(uint32_t core, const Slot& slot, int64_t value) {
  const Core& target = configuration.cores[core];
  const auto axon = std::prev(
      std::ranges::upper_bound(target.synapseMap, slot.index, {}, &SynapseMap::synapsePtr));
  const uint32_t start = axonStarts_[core][axon - target.synapseMap.begin()];
  if (start == kUnset) return;
  const SynapseFmt& format = target.formatOf(target.synapses[slot.index]);
  const int32_t wgt = slot.digitsOf(value) * format.step() *
                      (format.fanoutType == SynapseFmt::kInhibitory ? -1 : 1);
  contacts[start + slot.index - axon->synapsePtr].weight =
      static_cast<int16_t>(format.weightOf(wgt));
}

}  // namespace spk::loihi
