#include "compiler/debug/follower.h"

#include <algorithm>

namespace spk {

Follower::Follower(const Network& network, std::vector<NeuronId> followed, Watcher watcher)
    : network_(network),
      followed_(std::move(followed)),
      watcher_(std::move(watcher)),
      slots_(network.neurons.size(), kUnfollowed),
      feedsAny_(network.neurons.size()) {
  for (uint32_t slot = 0; slot < followed_.size(); ++slot) slots_[followed_[slot]] = slot;
  for (uint32_t id = 0; id < network.synapses.size(); ++id) {
    const Synapse& synapse = network.synapses[id];
    if (slots_[synapse.post] != kUnfollowed) feeds_.emplace_back(synapse.pre, SynapseId{id});
  }
  std::ranges::sort(feeds_);
  for (const auto& feed : feeds_) feedsAny_[feed.first] = true;
  for (const Plasticity& plasticity : network.plasticity) {
    for (const SynapseId id : plasticity.synapses) {
      if (slots_[network.synapses[id].post] != kUnfollowed) learning_.insert(id);
    }
  }
}

void Follower::onRun(const Manifest& /*manifest*/, const RunKey& key) {
  now_ = 0;
  satisfied_ = false;
  inFlight_.clear();
  justSent_.clear();
  states_.clear();
  for (const NeuronId id : followed_) states_.push_back({.after = network_.neurons[id].initial});
  const auto& [neurons, values] = network_.runInitials;
  for (size_t i = 0; i < neurons.size(); ++i) {
    const uint32_t slot = slots_[neurons[i]];
    if (slot != kUnfollowed) states_[slot].after = values[key.index * neurons.size() + i];
  }
}

void Follower::beforeTick(Machine& machine) {
  // A spike carries the weight that its synapse had after the tick at which it was sent.
  for (const auto& [due, index] : std::exchange(justSent_, {})) {
    Arrival& arrival = inFlight_[due][index];
    arrival.weight = machine.weight(arrival.synapse);
  }
}

void Follower::onSpikes(Tick tick, std::span<const NeuronId> neurons) {
  if (satisfied_) return;
  catchUp(tick);
  // Sending comes first, since in a network without its lags a spike can arrive at once.
  std::vector<NeuronId> senders;
  std::ranges::copy_if(neurons, std::back_inserter(senders),
                       [&](NeuronId id) { return feedsAny_[id]; });
  std::ranges::sort(senders);
  for (const NeuronId sender : senders) {
    for (const auto& [pre, id] :
         std::ranges::equal_range(feeds_, sender, {}, &std::pair<NeuronId, SynapseId>::first)) {
      const Synapse& synapse = network_.synapses[id];
      std::vector<Arrival>& due = inFlight_[tick + synapse.delay];
      if (learning_.contains(id)) justSent_.emplace_back(tick + synapse.delay, due.size());
      due.push_back({id, tick, synapse.weight});
    }
  }
  step(neurons);
  report(tick + 1);
}

void Follower::catchUp(Tick end) {
  while (now_ < end && !satisfied_) {
    const bool changing = step({});
    report(changing ? now_ + 1
                    : std::min(end, inFlight_.empty() ? kNever : inFlight_.begin()->first));
  }
}

void Follower::report(Tick end) {
  satisfied_ = satisfied_ || !watcher_(now_, end, states_);
  now_ = end;
}

bool Follower::step(std::span<const NeuronId> fired) {
  for (NeuronState& state : states_) {
    state.fired = false;
    state.arrivals.clear();
  }
  for (const NeuronId id : fired) {
    if (slots_[id] != kUnfollowed) states_[slots_[id]].fired = true;
  }
  const auto due = inFlight_.extract(now_);
  for (const Arrival& arrival :
       due ? std::span<const Arrival>(due.mapped()) : std::span<const Arrival>()) {
    states_[slots_[network_.synapses[arrival.synapse].post]].arrivals.push_back(arrival);
  }

  bool changing = !due.empty();
  for (auto [id, state] : llvm::zip(followed_, states_)) {
    const Neuron& neuron = network_.neurons[id];
    if (neuron.isInput) continue;
    double sum = 0;
    for (const Arrival& arrival : state.arrivals) sum += arrival.weight;
    const double oldCurrent =
        std::exchange(state.current, (1 - neuron.currentDecay) * state.current + sum);
    state.before = state.after;
    state.potential = (state.before + state.current) + neuron.bias;
    state.after = !state.fired       ? (1 - neuron.decay) * state.potential
                  : neuron.subtracts ? (1 - neuron.decay) * (state.potential - neuron.reset)
                                     : neuron.reset;
    state.after += 0.0;  // Turns -0, which would be printed so, into 0.
    changing |= state.after != state.before || state.current != oldCurrent;
  }
  return changing;
}

}  // namespace spk
