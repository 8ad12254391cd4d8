#include "compiler/passes/optimize.h"

#include <algorithm>
#include <numeric>

#include "compiler/passes/exact_sums.h"

namespace spk {
namespace {

/// Without a fixed end, these depend on when the last neuron of all falls silent.
bool dependsOnEnd(const Probe& probe) {
  return probe.kind == Probe::Kind::Voltage ||
         (probe.kind == Probe::Kind::BinnedCount && probe.clock == kNoNeuron);
}

/// The neurons that the host can see, feed or change.
std::vector<bool> pinnedNeurons(const Program& program) {
  const Network& network = program.network;
  std::vector<bool> pinned = program.manifest.watchedNeurons();
  for (size_t i = 0; i < pinned.size(); ++i) pinned[i] = pinned[i] || network.neurons[i].isInput;
  for (const NeuronId neuron : network.runInitials.neurons) pinned[neuron] = true;
  for (const Tunable& tunable : network.tunables) {
    if (tunable.field != Tunable::Field::Weight) pinned[tunable.index] = true;
  }
  const std::vector<bool> changing = changingSynapses(network);
  for (size_t i = 0; i < changing.size(); ++i) {
    if (changing[i]) pinned[network.synapses[i].pre] = pinned[network.synapses[i].post] = true;
  }
  return pinned;
}

/// The synapses into each neuron.
class Arrivals {
 public:
  explicit Arrivals(const Network& network)
      : starts_(network.neurons.size() + 2, 0), synapses_(network.synapses.size()) {
    for (const Synapse& synapse : network.synapses) ++starts_[synapse.post + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (uint32_t i = 0; i < synapses_.size(); ++i) {
      synapses_[starts_[network.synapses[i].post + 1]++] = SynapseId{i};
    }
  }
  llvm::ArrayRef<SynapseId> at(uint32_t neuron) const {
    return {synapses_.data() + starts_[neuron], synapses_.data() + starts_[neuron + 1]};
  }

 private:
  Buffer<uint32_t> starts_;
  Buffer<SynapseId> synapses_;
};

/// Whether the neuron fires exactly when a spike arrives over its one synapse.
bool repeats(const Neuron& neuron, double weight) {
  return weight > neuron.threshold && neuron.threshold >= 0 && neuron.bias == 0 &&
         neuron.initial == 0 && neuron.reset == 0 && !neuron.subtracts && neuron.p == 1 &&
         neuron.currentDecay == 1;
}

/// Makes each synapse from a relay start at the relay's own source.
void bypassRelays(Network& network, const Arrivals& arrivals, const std::vector<bool>& pinned) {
  const std::vector<bool> exact = neuronsWithExactSums(network);
  const auto feedOf = [&](NeuronId neuron) -> Synapse* {
    if (pinned[neuron] || arrivals.at(neuron).size() != 1) return nullptr;
    Synapse& feed = network.synapses[arrivals.at(neuron).front()];
    return repeats(network.neurons[neuron], feed.weight) ? &feed : nullptr;
  };
  // Each relay's own feed is shortened first, from the far end, so a chain is walked only once.
  std::vector<bool> walked(network.neurons.size());
  std::vector<Synapse*> chain;
  for (Synapse& synapse : network.synapses) {
    if (!exact[synapse.post]) continue;
    chain = {&synapse};
    while (Synapse* feed = feedOf(chain.back()->pre)) {
      if (walked[feed->post]) break;
      walked[feed->post] = true;
      chain.push_back(feed);
    }
    for (Synapse* link : llvm::reverse(chain)) {
      const Synapse* feed = feedOf(link->pre);
      if (!feed || feed == link || feed->delay + link->delay >= kNever) continue;
      link->delay += feed->delay;
      link->pre = feed->pre;
    }
  }
}

std::vector<bool> withAllCauses(std::vector<bool> needed, const Network& network,
                                const Arrivals& arrivals) {
  std::vector<uint32_t> open;
  for (uint32_t neuron = 0; neuron < needed.size(); ++neuron) {
    if (needed[neuron]) open.push_back(neuron);
  }
  while (!open.empty()) {
    const uint32_t neuron = open.back();
    open.pop_back();
    for (const SynapseId synapse : arrivals.at(neuron)) {
      const NeuronId cause = network.synapses[synapse].pre;
      if (!needed[cause]) open.push_back(cause);
      needed[cause] = true;
    }
  }
  return needed;
}

/// Removes items in place. Returns for each old position, and the end, how many were kept before.
template <typename Item>
std::vector<uint32_t> keepIf(Buffer<Item>& items, llvm::function_ref<bool(size_t)> keep) {
  std::vector<uint32_t> numbers = {0};
  for (size_t i = 0; i < items.size(); ++i) {
    const bool kept = keep(i);
    if (kept) items[numbers.back()] = items[i];
    numbers.push_back(numbers.back() + static_cast<uint32_t>(kept));
  }
  items.resize(numbers.back());
  return numbers;
}

void shrinkGroups(std::vector<Group>& groups, const std::vector<uint32_t>& numbers) {
  for (Group& group : groups) {
    const uint32_t kept = numbers[group.first + group.count] - numbers[group.first];
    for (uint32_t i = 0; i < group.count && kept < group.count; ++i) {
      if (numbers[group.first + i + 1] > numbers[group.first + i]) group.positions.push_back(i);
    }
    group.first = NeuronId{numbers[group.first]};
    group.count = kept;
  }
  std::erase_if(groups, [](const Group& group) { return group.count == 0; });
}

void dropAllBut(Program& program, const std::vector<bool>& needed) {
  auto& [network, manifest] = program;
  const auto synapseNumbers =
      keepIf(network.synapses, [&](size_t i) { return needed[program.network.synapses[i].post]; });
  const auto neuronNumbers = keepIf(network.neurons, [&](size_t i) { return needed[i]; });
  const auto renumber = [&]<typename Id>(Id& id) {
    if constexpr (std::same_as<Id, SynapseId>) {
      id = SynapseId{synapseNumbers[id]};
    } else if (id != kNoNeuron) {
      id = NeuronId{neuronNumbers[id]};
    }
  };
  for (Synapse& synapse : network.synapses) renumber(synapse.pre), renumber(synapse.post);
  for (SynapseSpan& span : network.synapseSpans) renumber(span.first);
  for (Tunable& tunable : network.tunables) {
    tunable.index =
        (tunable.field == Tunable::Field::Weight ? synapseNumbers : neuronNumbers)[tunable.index];
  }
  for (Plasticity& plasticity : network.plasticity)
    std::ranges::for_each(plasticity.synapses, renumber);
  std::ranges::for_each(network.runInitials.neurons, renumber);

  shrinkGroups(manifest.origins.groups, neuronNumbers);
  std::ranges::for_each(manifest.stopWhen, renumber);
  for (Input& input : manifest.inputs) {
    renumber(input.first);
    for (auto& train : input.trains) std::ranges::for_each(train, renumber, &Spike::neuron);
  }
  for (Probe& probe : manifest.probes) {
    std::ranges::for_each(probe.taps, renumber, &Tap::neuron);
    std::ranges::for_each(probe.synapses, renumber);
    renumber(probe.clock);
    renumber(probe.start.anchor);
    if (probe.done) renumber(probe.done->anchor);
  }
}

}  // namespace

void optimize(Program& program) {
  const Manifest& manifest = program.manifest;
  if (!manifest.stopAfter && std::ranges::any_of(manifest.probes, dependsOnEnd)) return;
  const std::vector<bool> pinned = pinnedNeurons(program);
  const Arrivals arrivals(program.network);
  bypassRelays(program.network, arrivals, pinned);
  dropAllBut(program, withAllCauses(pinned, program.network, arrivals));
}

}  // namespace spk
