// Holds each neuron's numbers against the chip's ranges.
//
// Assumes `normalise`. Guarantees that every threshold, weight, bias, initial voltage and declared
// range fits. Neurons whose voltage is not proved to stay in range are counted in a note; the
// emulator stops if one of them leaves it.
#include <algorithm>
#include <cmath>

#include "targets/mapping/passes.h"

namespace spk::mapping {
namespace {

void require(const Mapping& mapping, NeuronId id, std::string_view what, Range<int64_t> range,
             int64_t limit, std::optional<SynapseId> synapse = std::nullopt) {
  const int64_t need = std::max(-range.low, range.high);
  if (need <= limit) return;
  throw Error(Fault::Target,
              "the {} of '{}' is out of range: it takes {} steps of {}, and {} has {}", what,
              mapping.nameOf(id), need, mapping.models[mapping.network.neurons[id].origin].unit,
              mapping.chip.name, limit)
      .at(synapse ? mapping.locationOf(*synapse) : mapping.locationOf(id))
      .help(mapping.map.mayRound
                ? "bring the neuron's numbers closer together"
                : "bring the neuron's numbers closer together, or round them with --approximate");
}

bool staysInRange(const Mapping& mapping, NeuronId id, std::span<const SynapseId> incoming,
                  std::span<const double> spikeBounds) {
  const ChipNetwork& network = mapping.network;
  const ChipNeuron& neuron = network.neurons[id];
  const auto [low, high] = network.arrivalRange(incoming);
  if (std::max(-low, high) > mapping.chip.maxArrivals) return false;
  if (neuron.memory == Memory::Forgets) return true;
  const Model& model = mapping.models[id];
  const bool piles = neuron.memory == Memory::Subtracts || model.neuron.p < 1;
  if (piles || model.weakened || neuron.leaks() || network.biasRange(id).low < 0) return false;

  double lowest = std::min<int64_t>(network.initialRange(id).low, 0);
  for (const SynapseId synapse : incoming) {
    const NeuronId pre = network.synapses[synapse].pre;
    const int64_t weight = network.weightRange(synapse).low;
    if (weight >= 0) continue;
    if (pre >= spikeBounds.size()) return false;
    lowest += weight * spikeBounds[pre];
  }
  return lowest >= -mapping.chip.maxVoltage;
}

Range<int64_t> declaredRange(const Model& model, VoltageRange declared) {
  const auto inUnits = [&](double voltage) {
    return std::llround(std::clamp(voltage / model.unit, -0x1p60, 0x1p60)) - model.offset;
  };
  return {inUnits(declared.low), inUnits(declared.high)};
}

}  // namespace

void checkRanges(Mapping& mapping, std::span<const double> spikeBounds) {
  const ChipNetwork& network = mapping.network;
  const ChipTraits& chip = mapping.chip;
  const Lists<SynapseId> incoming = network.incoming();
  std::vector<NeuronId> unproved;
  for (uint32_t index = 0; index < mapping.sourceNeurons(); ++index) {
    const NeuronId id{index};
    if (network.neurons[id].isInput()) continue;
    const bool forgets = network.neurons[id].memory == Memory::Forgets;
    require(mapping, id, "threshold", network.thresholdRange(id), chip.maxThreshold);
    require(mapping, id, "bias", network.biasRange(id), chip.maxArrivals);
    require(mapping, id, "initial voltage", network.initialRange(id),
            forgets ? chip.maxArrivals : chip.maxVoltage);
    for (const SynapseId synapse : incoming[id]) {
      require(mapping, id, "incoming weight", network.weightRange(synapse), chip.maxArrivals,
              synapse);
    }
    if (const auto& declared = mapping.program->manifest.origins.groupOf(id).range) {
      if (forgets) continue;
      require(mapping, id, "declared range", declaredRange(mapping.models[id], *declared),
              chip.maxVoltage);
    } else if (!staysInRange(mapping, id, incoming[id], spikeBounds)) {
      unproved.push_back(id);
    }
  }
  if (unproved.empty()) return;
  mapping.map.notes.push_back(
      fmt::format("range neither proved nor declared: {} neurons, first {}; the emulator stops if "
                  "that changes a spike",
                  unproved.size(), mapping.nameOf(unproved.front())));
}

}  // namespace spk::mapping
