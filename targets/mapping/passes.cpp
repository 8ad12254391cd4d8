// The way into the passes, and the way out.
#include "targets/mapping/passes.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace spk::mapping {
namespace {

void refuseLearning(const Program& program, const ChipTraits& chip) {
  if (program.network.plasticity.empty()) return;
  throw Error(Fault::Target, "{} cannot run this learning rule", chip.name)
      .at(program.manifest.origins[program.network.plasticity.front().location])
      .help("learn in the simulator, and give the chip the weights that result");
}

/// Spares the time and memory of mapping what is far too large. A nearer miss is worth them, to
/// learn how many cores it needs.
void refuseTooManyNeurons(const Program& program, const ChipTraits& chip) {
  const auto& neurons = program.network.neurons;
  const int64_t need = std::ranges::count(neurons, false, &Neuron::isInput);
  if (need <= 2 * chip.boardNeurons) return;
  const Origins& origins = program.manifest.origins;
  const auto largest = std::ranges::max_element(origins.groups, {}, [&](const Group& group) {
    return group.count == 0 || neurons[group.first].isInput ? 0 : group.count;
  });
  throw Error(Fault::Target,
              "the board is full: the network has {} neurons, and the board holds {}", need,
              chip.boardNeurons)
      .at(origins[largest->location])
      .help("this population is the largest; make it smaller, or ask for more with --chips");
}

/// The source's neurons and synapses, with no numbers yet but delays.
ChipNetwork outline(const Network& source, std::span<const double> spikeBounds,
                    std::span<const double> spikeCounts) {
  // A neuron that was quiet in the profile may not be so in every run.
  constexpr double kLeastActivity = 0.05;
  ChipNetwork network;
  network.neurons.reserve(source.neurons.size());
  for (uint32_t id = 0; id < source.neurons.size(); ++id) {
    const double activity = spikeCounts.empty() ? 1 : std::max(spikeCounts[id], kLeastActivity);
    network.add({.origin = NeuronId{id},
                 .activity = static_cast<float>(activity),
                 .role = source.neurons[id].isInput ? Role::Input : Role::Source,
                 .firesOnce = spikeBounds[id] <= 1});
  }
  network.synapses.reserve(source.synapses.size() + source.synapses.size() / 4);
  for (const Synapse& synapse : source.synapses) {
    network.connect(synapse.pre, synapse.post, 0, synapse.delay);
  }
  return network;
}

auto fieldsOf(const Model& model) {
  const Neuron& n = model.neuron;
  return std::tuple(n.threshold, n.decay, n.bias, n.reset, n.initial, n.p, n.currentDecay,
                    n.subtracts, n.isInput, model.unit, model.offset, model.afterSpike,
                    model.forgets, model.weakened);
}

void shareModels(std::span<const Model> models, SourceMap& map) {
  std::map<decltype(fieldsOf(Model())), uint32_t> known;
  for (const Model& model : models) {
    const auto [entry, isNew] = known.try_emplace(fieldsOf(model), map.models.size());
    if (isNew) map.models.push_back(model);
    map.modelOf.push_back(entry->second);
  }
}

}  // namespace

Tick Timing::margin(size_t fanOut) const {
  Tick levels = 0;
  for (; fanOut > maxFanOut; fanOut = (fanOut + maxFanOut - 1) / maxFanOut) ++levels;
  return spare + levels;
}

std::string Mapping::nameOf(NeuronId neuron) const {
  return program->manifest.origins.nameOf(network.neurons[neuron].origin);
}

Location Mapping::locationOf(NeuronId neuron) const {
  return program->manifest.origins.locationOf(network.neurons[neuron].origin);
}

Location Mapping::locationOf(SynapseId synapse) const {
  if (synapse >= program->network.synapses.size()) {
    return locationOf(network.synapses[synapse].post);
  }
  return program->manifest.origins[program->network.locationOf(synapse)];
}

Mapping lowerNeurons(const Program& program, const ChipTraits& chip, const TargetOptions& options) {
  refuseLearning(program, chip);
  refuseTooManyNeurons(program, chip);
  const std::vector<double> spikeBounds = boundSpikes(program);
  Mapping mapping{&program, chip, outline(program.network, spikeBounds, options.spikeCounts)};
  mapping.map.mayRound = options.approximate;
  quantise(mapping, spikeBounds);
  addCarries(mapping);
  addCoins(mapping);
  normalise(mapping);
  checkRanges(mapping, spikeBounds);
  return mapping;
}

SourceMap finish(Mapping& mapping) {
  const Network& source = mapping.program->network;
  SourceMap map = std::move(mapping.map);
  map.chipNeurons = mapping.network.neurons.size();
  map.registers = mapping.network.registers();
  map.runInitials = source.runInitials;
  shareModels(std::exchange(mapping.models, {}), map);
  map.fanOut.assign(source.neurons.size(), 0);
  map.longestDelay.assign(source.neurons.size(), 0);
  for (const Synapse& synapse : source.synapses) {
    ++map.fanOut[synapse.pre];
    map.longestDelay[synapse.pre] = std::max(map.longestDelay[synapse.pre], synapse.delay);
  }
  return map;
}

}  // namespace spk::mapping
