#include "targets/loihi/compartments.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <set>

namespace spk::loihi {
namespace {

using namespace mapping;

/// The settings that a core's compartments share.
enum Offsets : uint32_t { kForIntegrators, kForGates, kForSubtracters, kOffsetsCount };

int32_t decayRegister(float decay, int32_t offset) {
  return std::clamp<int32_t>(std::lround(decay * kFullDecay) - offset, 0, kFullDecay - 1);
}

CxProfileCfg profileOf(const ChipNetwork& network, NeuronId id) {
  const ChipNeuron& neuron = network.neurons[id];
  if (neuron.memory == Memory::Subtracts) return {decayRegister(neuron.decay, 0), kFullDecay - 1};
  return {.decayU = decayRegister(neuron.currentDecay, 1),
          .decayV = decayRegister(neuron.memory == Memory::Forgets ? 1 : neuron.decay, 0),
          .enableNoise = network.hasCoin(id)};
}

int32_t neverBiasOf(const ChipNeuron& neuron) { return kCertain * (neuron.bias - 2); }

/// Whether a gate's v is always small enough for decayV 4095 to clear it.
bool isNarrow(const ChipNetwork& network, NeuronId id, std::span<const SynapseId> incoming) {
  const double lowest = network.arrivalRange(incoming).low - (network.hasCoin(id) ? 2 : 0);
  const double widest = std::max<double>(-lowest, network.thresholdRange(id).high);
  return widest * gainOf(network, id) * kUnit < kFullDecay;
}

std::vector<uint32_t> chooseOffsets(const Mapping& mapping, const Lists<SynapseId>& incoming) {
  const ChipNetwork& network = mapping.network;
  const bool anyKeeps = std::ranges::any_of(
      network.neurons, [](const ChipNeuron& neuron) { return neuron.memory == Memory::Keeps; });
  std::vector<uint32_t> offsets;
  for (uint32_t id = 0; id < network.neurons.size(); ++id) {
    const Memory memory = network.neurons[id].memory;
    const bool apart =
        memory == Memory::Forgets && !(anyKeeps && isNarrow(network, NeuronId{id}, incoming[id]));
    offsets.push_back(memory == Memory::Subtracts ? kForSubtracters
                      : apart                     ? kForGates
                                                  : kForIntegrators);
  }

  // Narrow gates follow a wide one that is pinned to their core.
  const std::vector<Group>& groups = mapping.program->manifest.origins.groups;
  std::set<int> gateCores;
  for (const Group& group : groups) {
    const auto own = std::span(offsets).subspan(group.first, group.count);
    if (group.core && std::ranges::count(own, kForGates) > 0) gateCores.insert(*group.core);
  }
  for (const Group& group : groups) {
    if (!group.core || !gateCores.contains(*group.core)) continue;
    for (uint32_t id = group.first; id < group.first + group.count; ++id) {
      if (network.neurons[id].memory == Memory::Forgets) offsets[id] = kForGates;
    }
  }
  return offsets;
}

/// The index of a row, which is added if it is new.
template <typename Row>
int32_t intern(std::vector<Row>& rows, const Row& row) {
  const auto index = static_cast<int32_t>(std::ranges::find(rows, row) - rows.begin());
  if (index == std::ssize(rows)) rows.push_back(row);
  return index;
}

}  // namespace

Compartments::Compartments(const Mapping& mapping, const Lists<SynapseId>& incoming,
                           const CoreLimits& limits)
    : network_(mapping.network), limits_(limits), kinds_(chooseOffsets(mapping, incoming)) {
  std::array<std::map<CxProfileCfg, uint32_t>, kOffsetsCount> numbers;
  for (uint32_t id = 0; id < kinds_.size(); ++id) {
    auto& known = numbers.at(kinds_[id]);
    const uint32_t number =
        known.try_emplace(profileOf(network_, NeuronId{id}), known.size()).first->second;
    kinds_[id] += number / limits.compartmentProfiles * kOffsetsCount;
  }
}

void Compartments::configure(std::span<const NeuronId> members, Core& core) const {
  const uint32_t offsets = kindOf(members.front()) % kOffsetsCount;
  core.dendriteSharedCfg = {.dsOffset = offsets != kForSubtracters,
                            .dmOffsets = offsets != kForIntegrators};
  core.cxMetaState.resize((members.size() + 3) / 4);
  core.numUpdates = {static_cast<int32_t>(core.cxMetaState.size())};
  for (const NeuronId id : members) {
    const ChipNeuron& neuron = network_.neurons[id];
    const auto cx = static_cast<int32_t>(core.cxCfg.size());
    const int32_t profile = intern(core.cxProfileCfg, profileOf(network_, id));
    if (network_.hasCoin(id)) {
      core.cxCfg.push_back({neverBiasOf(neuron) + neuron.chance, 0, profile});
      core.coins.push_back({cx, neverBiasOf(neuron)});
    } else {
      core.cxCfg.push_back(
          {static_cast<int32_t>(neuron.bias), std::countr_zero(0U + kUnit), profile});
    }
    const auto initial = static_cast<int32_t>(neuron.initial * kUnit);
    core.cxState.push_back(offsets == kForSubtracters ? CxState{initial, 0} : CxState{0, initial});
    core.somaState.push_back({static_cast<int32_t>(neuron.threshold * gainOf(network_, id))});
    core.labels.push_back({static_cast<int32_t>(id), static_cast<int32_t>(neuron.origin)});
    addSlots(id, cx, core);
  }
  addThresholds(members, core);
}

/// The first few thresholds get a profile. The rest, and tunable ones, stay in the soma's state.
void Compartments::addThresholds(std::span<const NeuronId> members, Core& core) const {
  constexpr VthProfileCfg kFromSoma{.vth = 1, .useSomaVth = 1};
  core.vthProfileCfg = {kFromSoma};
  for (size_t cx = 0; cx < members.size(); ++cx) {
    const VthProfileCfg fixed{core.somaState[cx].vth, 0};
    const bool hasRoom = std::ssize(core.vthProfileCfg) < limits_.thresholdProfiles ||
                         std::ranges::count(core.vthProfileCfg, fixed) > 0;
    if (!hasRoom || network_.find(Register::Field::Threshold, members[cx])) continue;
    core.cxCfg[cx].vthProfile = intern(core.vthProfileCfg, fixed);
    core.somaState[cx].vth = 0;
  }
}

void Compartments::addSlots(NeuronId neuron, int32_t cx, Core& core) const {
  const auto add = [&](Register::Field source, int32_t field, int32_t scale, int32_t base) {
    if (const Register* written = network_.find(source, neuron)) {
      const auto id = static_cast<int32_t>(written - network_.registers().data());
      core.slots.push_back({id, field, cx, scale, base});
    }
  };
  const bool subtracts = network_.neurons[neuron].memory == Memory::Subtracts;
  add(Register::Field::Threshold, Slot::kVth, 1, 0);
  add(Register::Field::Chance, Slot::kBias, 1, neverBiasOf(network_.neurons[neuron]));
  add(Register::Field::Initial, subtracts ? Slot::kU : Slot::kV, kUnit, 0);
}

}  // namespace spk::loihi
