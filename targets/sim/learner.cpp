#include "targets/sim/learner.h"

#include <llvm/ADT/STLExtras.h>

#include "targets/sim/inbox.h"

namespace spk::sim {

Learner::Learner(const Tables& tables, NeuronRange range, double* weights)
    : tables_(tables), range_(range), weights_(weights), arriving_(calendarReach(tables)) {
  findLinks();
  byTarget_.assign(links_.size(), range.size(), [&](size_t i) { return links_[i].target; });
  tabulateRules();
}

void Learner::findLinks() {
  const auto learning = tables_.learning;
  const RouteCode code = tables_.code();
  Grouping bySender(learning.size(), tables_.senderCount(),
                    [&](size_t place) { return learning[place].sender; });
  std::vector<std::pair<Tick, Link>> row;
  for (size_t sender = 0; sender < tables_.senderCount(); ++sender) {
    row.clear();
    for (const uint32_t place : bySender[sender]) {
      const uint32_t slot = learning[place].slot;
      const uint32_t target = code.target(tables_.routes[slot]);
      if (!range_.contains(target)) continue;
      row.emplace_back(tables_.delayOf(slot),
                       Link{place, learning[place].rule, slot, target - range_.first});
    }
    std::ranges::sort(row, llvm::less_first());
    firstBundles_.push_back(bundles_.size());
    for (size_t i = 0; i < row.size(); ++i) {
      const auto& [delay, link] = row[i];
      if (i == 0 || delay != row[i - 1].first)
        bundles_.emplace_back(delay, Bundle{static_cast<uint32_t>(links_.size())});
      links_.push_back(link);
      bundles_.back().second.end = links_.size();
    }
  }
  firstBundles_.push_back(bundles_.size());
}

/// A rule's table has at most one entry for each of its links, however many rules there are.
void Learner::tabulateRules() {
  constexpr size_t kLongestTable = 2048;
  for (const LearningRule& rule : tables_.rules)
    rules_.push_back({rule, static_cast<Plasticity::Rule>(rule.rule) == Plasticity::Rule::Stdp});
  for (const Link& link : links_) {
    Rule& rule = rules_[link.rule];
    if (rule.isStdp && rule.fading.size() < kLongestTable)
      rule.fading.push_back(fading(rule, std::ssize(rule.fading)));
  }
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
  Calendar(arriving_).drain([&](Tick tick, std::span<const Bundle> bundles) {
    auto& places = state.inFlight[tick].learners;
    for (const auto [begin, end] : bundles) {
      for (uint32_t i = begin; i < end; ++i) places.push_back(links_[i].place);
    }
  });
}

void Learner::restore(const MachineState& state) {
  std::vector<Bundle> bundleOfPlace(tables_.learning.size());  // Empty for those of other blocks.
  for (uint32_t i = 0; i < links_.size(); ++i) {
    Link& link = links_[i];
    weights_[link.slot] = state.learntWeights[link.place];
    link.lastArrival = state.lastArrivals[link.place];
    bundleOfPlace[link.place] = {i, i + 1};
  }
  std::copy_n(state.lastFirings.begin() + range_.first, range_.size(), lastFiring_.begin());
  arriving_.turnTo(state.now);
  for (const auto& [tick, due] : state.inFlight) {
    for (const uint32_t place : due.learners) {
      if (bundleOfPlace[place].end > 0) arriving_.add(tick - state.now, bundleOfPlace[place]);
    }
  }
}

void Learner::send(Tick tick, std::span<const NeuronId> senders) {
  arriving_.turnTo(tick);
  for (const NeuronId sender : senders) {
    for (uint32_t i = firstBundles_[sender]; i < firstBundles_[sender + 1]; ++i)
      arriving_.add(bundles_[i].first, bundles_[i].second);
  }
}

void Learner::learn(Tick tick, std::span<const NeuronId> fired) {
  for (const NeuronId neuron : fired) lastFiring_[neuron - range_.first] = tick;
  arriving_.turnTo(tick);
  arriving_.take(tick, [&](std::span<const Bundle> bundles) { arrive(bundles, tick); });
  potentiate(fired, tick);
}

void Learner::arrive(std::span<const Bundle> bundles, Tick tick) {
  constexpr size_t kAhead = 6;
  for (size_t i = 0; i < bundles.size(); ++i) {
    const Bundle soon = bundles[std::min(i + kAhead, bundles.size() - 1)];
    for (const uint32_t link : {soon.begin, std::midpoint(soon.begin, soon.end), soon.end})
      __builtin_prefetch(links_.data() + link);
    for (uint32_t index = bundles[i].begin; index < bundles[i].end; ++index) {
      Link& link = links_[index];
      link.lastArrival = tick;
      const Rule& rule = rules_[link.rule];
      const Tick firing = lastFiring_[link.target];
      if (rule.isStdp && firing != tick && firing != kNotYet)
        change(link, -(rule.depression * fading(rule, tick - firing)));
    }
  }
}

/// The links into a neuron are scattered, and so are their weights, so both are fetched ahead.
void Learner::potentiate(std::span<const NeuronId> fired, Tick tick) {
  constexpr size_t kAhead = 24;
  intoFired_.clear();
  for (const NeuronId neuron : fired)
    llvm::append_range(intoFired_, byTarget_[neuron - range_.first]);
  const auto linkAt = [&](size_t i) {
    return &links_[intoFired_[std::min(i, intoFired_.size() - 1)]];
  };
  for (size_t i = 0; i < intoFired_.size(); ++i) {
    __builtin_prefetch(linkAt(i + 2 * kAhead));
    __builtin_prefetch(&weights_[linkAt(i + kAhead)->slot]);
    const Link& link = links_[intoFired_[i]];
    const Rule& rule = rules_[link.rule];
    if (link.lastArrival == tick) {
      change(link, rule.potentiation);
    } else if (rule.isStdp && link.lastArrival != kNotYet) {
      change(link, rule.potentiation * fading(rule, tick - link.lastArrival));
    }
  }
}

inline double Learner::fading(const Rule& rule, Tick ticks) const {
  if (static_cast<size_t>(ticks) < rule.fading.size()) return rule.fading[ticks];
  const double steps =
      static_cast<double>(ticks) / static_cast<double>(tables_.figures.ticksPerStep);
  return std::exp(-steps / rule.tau);
}

inline void Learner::change(const Link& link, double amount) {
  const Rule& rule = rules_[link.rule];
  weights_[link.slot] = std::min(std::max(weights_[link.slot] + amount, rule.min), rule.max);
}

}  // namespace spk::sim
