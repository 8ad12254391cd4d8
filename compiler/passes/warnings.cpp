#include "compiler/passes/warnings.h"

#include <algorithm>
#include <set>

namespace spk {
namespace {

constexpr double kUnbounded = std::numeric_limits<double>::infinity();

/// A bound on u before the first spike, if `excitation` arrived at every step.
double highestPotential(const Neuron& neuron, double excitation) {
  const double current = excitation == 0           ? 0
                         : neuron.currentDecay > 0 ? excitation / neuron.currentDecay
                                                   : kUnbounded;
  const double drive = current + neuron.bias;
  const double settled = neuron.decay > 0 ? drive / neuron.decay
                         : drive > 0      ? kUnbounded
                                          : -kUnbounded;
  return std::max(neuron.initial + drive, settled);
}

/// For each neuron, the sum of its positive weights; unbounded where the host has a say.
std::vector<double> excitationsOf(const Program& program) {
  const Network& network = program.network;
  std::vector<double> excitation(network.neurons.size());
  for (const Synapse& synapse : network.synapses)
    excitation[synapse.post] += std::max(synapse.weight, 0.0);
  for (const NeuronId neuron : network.runInitials.neurons) excitation[neuron] = kUnbounded;
  for (const auto& [field, index, min, max] : network.tunables) {
    excitation[field == Tunable::Field::Weight ? network.synapses[index].post : index] = kUnbounded;
  }
  for (const Plasticity& plasticity : network.plasticity) {
    for (const SynapseId synapse : plasticity.synapses)
      excitation[network.synapses[synapse].post] = kUnbounded;
  }
  // A neuron whose voltage is read need not fire.
  for (const Probe& probe : program.manifest.probes) {
    if (probe.kind != Probe::Kind::Voltage) continue;
    for (const Tap& tap : probe.taps) excitation[tap.neuron] = kUnbounded;
  }
  return excitation;
}

void warnOfDeadNeurons(const Program& program, const std::filesystem::path& stdlib,
                       Console& console) {
  const Origins& origins = program.manifest.origins;
  std::vector<double> excitation;
  std::set<LocationId> done;
  for (const Group& group : origins.groups) {
    if (done.contains(group.location)) continue;
    if (origins.locations[group.location].file.starts_with(stdlib.string())) continue;
    if (excitation.empty()) excitation = excitationsOf(program);
    for (uint32_t id = group.first; id < group.first + group.count; ++id) {
      const Neuron& neuron = program.network.neurons[id];
      const double highest = highestPotential(neuron, excitation[id]);
      if (neuron.isInput || highest > neuron.threshold) continue;
      console.warn(
          {origins[group.location],
           fmt::format(
               "'{}' can never fire: its voltage reaches at most {}, and its threshold is {}",
               origins.nameOf(NeuronId{id}), highest, neuron.threshold)});
      done.insert(group.location);
      break;
    }
  }
}

void warnOfUnusedInputs(const Program& program, Console& console) {
  const Manifest& manifest = program.manifest;
  if (manifest.inputs.empty()) return;
  std::vector<bool> used = manifest.watchedNeurons();
  for (const Synapse& synapse : program.network.synapses) used[synapse.pre] = true;
  for (const Input& input : manifest.inputs) {
    const auto first = used.begin() + input.first;
    if (input.fixed || input.count() == 0 ||
        std::find(first, first + input.count(), true) != first + input.count())
      continue;
    console.warn({manifest.origins.locationOf(input.first),
                  fmt::format("nothing uses the input '{}'", input.name)});
  }
}

}  // namespace

void warnOfDeadParts(const Program& program, const std::filesystem::path& stdlib,
                     Console& console) {
  warnOfDeadNeurons(program, stdlib, console);
  warnOfUnusedInputs(program, console);
}

}  // namespace spk
