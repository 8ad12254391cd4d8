// Proves that neurons fire at most once, so that a timer can stand in for a long delay.
//
// Assumes that a windowed input is given one value in a run; a guard checks that where it matters.
// Guarantees a bound for every neuron, whatever the tunables, draws and runs.
//
// Every neuron is first supposed to fire at most once. One that could fire twice on what its
// senders then give it loses that standing, and so may its targets in turn. The rest keep it even
// on a cycle: the earliest second spike among them would need an earlier one.
#include <algorithm>
#include <cmath>

#include "targets/mapping/parameters.h"
#include "targets/mapping/passes.h"

namespace spk::mapping {
namespace {

constexpr double kUnbounded = std::numeric_limits<double>::infinity();

/// All that can reach a neuron in a run.
struct Supply {
  double excitation = 0;
  double weakestExcitation = kUnbounded;
  /// What it takes from itself in the step after a spike.
  double selfInhibition = 0;
};

void boundInput(const Input& input, std::span<double> bounds) {
  const std::span<double> own = bounds.subspan(input.first, input.count());
  if (!input.fixed) {
    const bool single = carriesNull(input.type.coding) || hasLanes(input.type.coding);
    const double window = single ? 1 : static_cast<double>(input.type.steps());
    std::ranges::fill(own, input.windowed ? window : kUnbounded);
    return;
  }
  std::ranges::fill(own, 0);
  for (const std::vector<Spike>& train : input.trains) {
    std::vector<double> counts(own.size());
    for (const Spike& spike : train) {
      const size_t line = spike.neuron - input.first;
      own[line] = std::max(own[line], ++counts[line]);
    }
  }
}

bool firesOnce(NeuronId id, const Neuron& neuron, const Parameters& values, const Supply& supply) {
  const bool forgets = neuron.decay == 1;
  const double bias = values.bias(id).high;
  if (neuron.currentDecay != 1 || (!forgets && (neuron.decay != 0 || bias > 0))) return false;

  const double threshold = values.threshold(id).low - (forgets ? bias : 0);
  const double initial = std::ranges::max(values.initials(id));
  if (neuron.subtracts && !forgets) {
    return initial + supply.excitation - supply.selfInhibition - neuron.reset <= threshold;
  }
  const double firstGap = threshold - (forgets ? 0 : initial);
  const double spentOnFirst =
      initial > threshold ? 0 : std::max(firstGap, supply.weakestExcitation);
  const double afterSpike = !forgets           ? neuron.reset - supply.selfInhibition
                            : neuron.subtracts ? 0
                                               : std::max(neuron.reset, 0.0);
  const double secondGap = threshold - afterSpike;
  return secondGap >= 0 && supply.excitation - spentOnFirst <= secondGap;
}

}  // namespace

std::vector<double> boundSpikes(const Program& program) {
  const Network& network = program.network;
  const size_t count = network.neurons.size();
  const Parameters values(network);

  std::vector<double> bounds(count, 1);
  for (uint32_t id = 0; id < count; ++id) {
    if (network.neurons[id].isInput) bounds[id] = kUnbounded;
  }
  for (const Input& input : program.manifest.inputs) boundInput(input, bounds);

  std::vector<Supply> supplies(count);
  for (uint32_t id = 0; id < network.synapses.size(); ++id) {
    const Synapse& synapse = network.synapses[id];
    Supply& supply = supplies[synapse.post];
    const double high = values.weight(SynapseId{id}).high;
    if (high > 0) {
      supply.excitation += high * bounds[synapse.pre];
      supply.weakestExcitation = std::min(supply.weakestExcitation, high);
    } else if (synapse.pre == synapse.post && synapse.delay == 1) {
      supply.selfInhibition -= high;
    }
  }

  std::vector<NeuronId> demoted;
  const auto demote = [&](NeuronId id) {
    if (!std::isinf(std::exchange(bounds[id], kUnbounded))) demoted.push_back(id);
  };
  for (uint32_t id = 0; id < count; ++id) {
    const Neuron& neuron = network.neurons[id];
    if (!neuron.isInput && !firesOnce(NeuronId{id}, neuron, values, supplies[id])) {
      demote(NeuronId{id});
    }
  }
  const auto excited = Lists<SynapseId>::group(network.synapses.size(), count, [&](SynapseId id) {
    return values.weight(id).high > 0 ? network.synapses[id].pre : kNoNeuron;
  });
  while (!demoted.empty()) {
    const NeuronId sender = demoted.back();
    demoted.pop_back();
    for (const SynapseId synapse : excited[sender]) demote(network.synapses[synapse].post);
  }
  return bounds;
}

}  // namespace spk::mapping
