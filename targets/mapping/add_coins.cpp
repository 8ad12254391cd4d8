// Gives neurons their firing probabilities.
//
// Assumes `addCarries`. Guarantees that a neuron with a coin forgets, and that its voltage is
// never more than 1 above its threshold, by proof or by its declared range, so that noise of 8 bits
// decides its spike exactly. Where a source neuron is not like that, or one coin is too coarse, a
// chain of helpers tosses the coins, and vetoes the spike by inhibition. A neuron with memory gets
// that back a step later.
#include <algorithm>
#include <cmath>

#include "targets/mapping/coins.h"
#include "targets/mapping/parameters.h"
#include "targets/mapping/passes.h"
#include "targets/mapping/units.h"

namespace spk::mapping {
namespace {

using Field = Register::Field;

/// The most by which a neuron that forgets can exceed its threshold.
double largestExcess(const ChipNetwork& network, NeuronId id, Range<double> arrivals) {
  const double highest = std::max<double>(arrivals.high, network.initialRange(id).high);
  return highest - network.thresholdRange(id).low;
}

/// The most that can arrive at a gate by its declared range, if its weights are still the source's.
double declaredArrivals(const Mapping& mapping, NeuronId id, std::span<const SynapseId> incoming) {
  const Model& model = mapping.models[id];
  const auto& source = mapping.program->network.synapses;
  const auto isUnchanged = [&](SynapseId synapse) {
    return synapse < source.size() &&
           mapping.network.synapses[synapse].weight * model.unit == source[synapse].weight;
  };
  const auto& range = mapping.program->manifest.origins.groupOf(id).range;
  if (!range || !std::ranges::all_of(incoming, isUnchanged)) return HUGE_VAL;
  return unitsBelow(range->high, model.neuron.bias, model.unit);
}

/// Returns the chain's first neuron; the others follow it.
NeuronId addVeto(Mapping& mapping, NeuronId id, const CoinChain& chain, int64_t weight) {
  ChipNetwork& network = mapping.network;
  const auto first = NeuronId(network.neurons.size());
  NeuronId last = kNoNeuron;
  for (const uint16_t chance : chain.chances) {
    const NeuronId coin = network.add({.threshold = -1,
                                       .origin = id,
                                       .activity = 4 * network.neurons[id].activity,
                                       .chance = chance,
                                       .role = Role::Coin});
    if (last != kNoNeuron) network.connect(last, coin, -1, 0);
    last = coin;
  }
  network.connect(last, id, -weight, 0);
  if (const ChipNeuron& neuron = network.neurons[id]; neuron.memory != Memory::Forgets) {
    network.connect(last, id, std::llround(weight * (1.0 - neuron.decay)), 1);
  }
  mapping.map.vetoes.push_back({.neuron = id, .coin = last, .weight = weight});
  return first;
}

/// An integrator goes on rising while its draws fail, so its veto is as strong as arrivals allow.
int64_t holdFor(const Mapping& mapping, NeuronId id, Range<double> arrivals) {
  const ChipNetwork& network = mapping.network;
  const ChipNeuron& neuron = network.neurons[id];
  const ChipTraits& chip = mapping.chip;
  if (neuron.memory == Memory::Subtracts || neuron.leaks()) return chip.holdWeight;
  // Its bias, and a reset above its threshold, may yet become synapses.
  const Range<int64_t> bias = network.biasRange(id);
  const int64_t reset = std::max<int64_t>(neuron.reset - network.thresholdRange(id).low, 0);
  const double others = std::max(-arrivals.low - bias.low, arrivals.high + bias.high + reset);
  const double room =
      std::min<double>(chip.maxArrivals - std::max(others, 0.0), chip.maxVoltage / 4.0);
  return chip.holdWeight * static_cast<int64_t>(std::max(room / chip.holdWeight, 1.0));
}

/// Returns the first of the neurons that toss the chain's coins.
NeuronId addChain(Mapping& mapping, NeuronId id, const CoinChain& chain, Range<double> arrivals,
                  double declared) {
  ChipNetwork& network = mapping.network;
  if (network.neurons[id].memory != Memory::Forgets) {
    return addVeto(mapping, id, chain, holdFor(mapping, id, arrivals));
  }
  const double excess = largestExcess(network, id, arrivals);
  const bool narrow = std::max(-arrivals.low, arrivals.high) <= mapping.chip.maxCoinArrivals;
  const bool oneLevel = std::min(excess, largestExcess(network, id, {arrivals.low, declared})) <= 1;
  if (chain.chances.size() == 1 && oneLevel && narrow && !network.find(Field::Threshold, id)) {
    network.neurons[id].chance = kCertain - chain.chances.front();
    return id;
  }
  const double strongest = 2 * mapping.chip.maxArrivals / 3.0;
  return addVeto(mapping, id, chain, static_cast<int64_t>(std::clamp(excess, 1.0, strongest)));
}

}  // namespace

void addCoins(Mapping& mapping) {
  const Network& source = mapping.program->network;
  const Parameters values(source);
  std::optional<Lists<SynapseId>> incoming;
  double worstError = 0;
  NeuronId worst{};
  for (uint32_t index = 0; index < source.neurons.size(); ++index) {
    const NeuronId id{index};
    const auto tunable = values.tunableAt(Tunable::Field::Probability, id);
    if (source.neurons[id].isInput || (source.neurons[id].p == 1 && !tunable)) continue;
    if (!incoming) incoming = mapping.network.incoming();

    const size_t length = CoinChain::lengthFor(values.probability(id));
    const CoinChain chain = CoinChain::of(source.neurons[id].p, length);
    // A coin that may never come up, lifted one level too far, looks like one that always does.
    const bool checked = mapping.chip.checksCoins && !tunable && chain.chances.front() < kCertain;
    const double declared = checked ? declaredArrivals(mapping, id, (*incoming)[id]) : HUGE_VAL;
    const NeuronId first =
        addChain(mapping, id, chain, mapping.network.arrivalRange((*incoming)[id]), declared);
    mapping.map.draws = true;
    if (chain.error > worstError) std::tie(worstError, worst) = std::pair(chain.error, id);
    if (!tunable) continue;
    mapping.map.dials[*tunable] = {source.tunables[*tunable], id,
                                   RegisterId(mapping.network.registers().size()),
                                   static_cast<uint32_t>(length)};
    for (uint32_t coin = first; coin < first + length; ++coin) {
      mapping.network.add({Field::Chance, coin, {0, kCertain}});
    }
  }
  if (worstError == 0) return;
  mapping.map.notes.push_back(
      fmt::format("probabilities were rounded, by at most {:.2g}% of p or 1 - p, at {}",
                  100 * worstError, mapping.nameOf(worst)));
}

}  // namespace spk::mapping
