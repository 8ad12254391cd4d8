#include "targets/sim/learner.h"

#include <llvm/ADT/STLExtras.h>

#include "targets/sim/inbox.h"

namespace spk::sim {
namespace {

bool isStdp(const LearningRule& rule) {
  return static_cast<Plasticity::Rule>(rule.rule) == Plasticity::Rule::Stdp;
}

}  // namespace

Learner::Learner(const Tables& tables, NeuronRange range, double* weights)
    : tables_(tables), range_(range), weights_(weights), arriving_(calendarReach(tables)) {
  for (uint32_t place = 0; place < tables.learning.size(); ++place) {
    const LearningSynapse& synapse = tables.learning[place];
    const uint32_t target = tables.code().target(tables.routes[synapse.slot]);
    if (!range.contains(target)) continue;
    links_.push_back(
        {&tables.rules[synapse.rule], place, synapse.sender, synapse.slot, target - range.first});
  }
  bySender_.assign(links_.size(), tables.senderCount(), [&](size_t i) { return links_[i].sender; });
  byTarget_.assign(links_.size(), range.size(), [&](size_t i) { return links_[i].target; });
}

void Learner::reset() {
  for (Link& link : links_) {
    link.lastArrival = kNotYet;
    weights_[link.slot] = tables_.weights<double>()[link.slot];
  }
  lastFiring_.assign(range_.size(), kNotYet);
  arriving_.clear();
}

void Learner::save(MachineState& state) const {
  for (const Link& link : links_) {
    state.learntWeights[link.place] = weights_[link.slot];
    state.lastArrivals[link.place] = link.lastArrival;
    // Only of targets: a part of a network in which nothing learns knows of no others.
    state.lastFirings[range_.first + link.target] = lastFiring_[link.target];
  }
  Calendar(arriving_).drain([&](Tick tick, std::span<const uint32_t> links) {
    for (const uint32_t link : links) state.inFlight[tick].learners.push_back(links_[link].place);
  });
}

void Learner::restore(const MachineState& state) {
  for (Link& link : links_) {
    weights_[link.slot] = state.learntWeights[link.place];
    link.lastArrival = state.lastArrivals[link.place];
  }
  std::copy_n(state.lastFirings.begin() + range_.first, range_.size(), lastFiring_.begin());
  arriving_.turnTo(state.now);
  for (const auto& [tick, due] : state.inFlight) {
    for (const uint32_t place : due.learners) {
      const auto link = llvm::partition_point(links_, [&](auto& l) { return l.place < place; });
      if (link == links_.end() || link->place != place) continue;
      arriving_.add(tick - state.now, link - links_.begin());
    }
  }
}

void Learner::send(Tick tick, std::span<const NeuronId> senders) {
  arriving_.turnTo(tick);
  for (const NeuronId sender : senders) {
    for (const uint32_t link : bySender_[sender]) {
      arriving_.add(tables_.delayOf(links_[link].slot), link);
    }
  }
}

void Learner::learn(Tick tick, std::span<const NeuronId> fired) {
  for (const NeuronId neuron : fired) lastFiring_[neuron - range_.first] = tick;
  arriving_.turnTo(tick);
  arriving_.take(tick, [&](std::span<const uint32_t> arrivals) {
    forEach(arrivals, [&](Link& link) { arrive(link, tick); });
  });
  intoFired_.clear();
  for (const NeuronId neuron : fired)
    llvm::append_range(intoFired_, byTarget_[neuron - range_.first]);
  forEach(intoFired_, [&](const Link& link) {
    if (link.lastArrival == tick) {
      change(link, link.rule->potentiation);
    } else if (isStdp(*link.rule) && link.lastArrival != kNotYet) {
      change(link, faded(link, link.rule->potentiation, tick - link.lastArrival));
    }
  });
}

/// Links are scattered, and so are their weights, so both are fetched ahead.
void Learner::forEach(std::span<const uint32_t> links, auto&& visit) {
  constexpr size_t kAhead = 12;
  for (size_t i = 0; i < links.size(); ++i) {
    if (i + 2 * kAhead < links.size()) __builtin_prefetch(&links_[links[i + 2 * kAhead]]);
    if (i + kAhead < links.size()) __builtin_prefetch(&weights_[links_[links[i + kAhead]].slot]);
    visit(links_[links[i]]);
  }
}

void Learner::arrive(Link& link, Tick tick) {
  link.lastArrival = tick;
  const Tick firing = lastFiring_[link.target];
  if (isStdp(*link.rule) && firing != tick && firing != kNotYet) {
    change(link, -faded(link, link.rule->depression, tick - firing));
  }
}

double Learner::faded(const Link& link, double amount, Tick ticks) const {
  const double steps =
      static_cast<double>(ticks) / static_cast<double>(tables_.figures.ticksPerStep);
  return amount * std::exp(-steps / link.rule->tau);
}

void Learner::change(const Link& link, double amount) {
  weights_[link.slot] = std::clamp(weights_[link.slot] + amount, link.rule->min, link.rule->max);
}

}  // namespace spk::sim
