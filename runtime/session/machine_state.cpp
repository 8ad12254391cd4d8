#include "runtime/session/machine_state.h"

#include <algorithm>
#include <numeric>

#include "runtime/support/archive.h"

namespace spk {
namespace {

/// A sum starts from 0 and goes from left to right, so its start may stand for its first terms.
void sumByTarget(Due& due) {
  Buffer<size_t> order(due.targets.size());
  std::iota(order.begin(), order.end(), 0);
  if (!std::ranges::is_sorted(due.targets)) {
    std::ranges::stable_sort(order, {}, [&](size_t i) { return due.targets[i]; });
  }
  Due sums{.learners = std::move(due.learners)};
  for (auto next = order.begin(); next != order.end();) {
    const NeuronId target = due.targets[*next];
    double sum = 0;
    for (; next != order.end() && due.targets[*next] == target; ++next) sum += due.weights[*next];
    if (sum != 0) sums.add(target, sum);
  }
  due = std::move(sums);
}

}  // namespace

MachineState MachineState::sized(size_t neurons, size_t learners) {
  return {.voltages = Buffer<double>(neurons, 0),
          .currents = Buffer<double>(neurons, 0),
          .learntWeights = Buffer<double>(learners, 0),
          .lastArrivals = Buffer<Tick>(learners, -1),
          .lastFirings = Buffer<Tick>(learners > 0 ? neurons : 0, -1)};
}

void MachineState::normalize() {
  if (inFlight.empty()) return;
  for (auto& [tick, due] : inFlight) {
    sumByTarget(due);
    std::ranges::sort(due.learners);
  }
  std::erase_if(inFlight, [last = inFlight.rbegin()->first](const auto& entry) {
    return entry.first != last && entry.second.targets.empty() && entry.second.learners.empty();
  });
}

void MachineState::check(size_t neurons, size_t learners) const {
  using std::ranges::all_of;
  const auto isPast = [&](Tick tick) { return tick >= -1 && tick < now; };
  const auto isSound = [&](const InFlight::value_type& entry) {
    const auto& [tick, due] = entry;
    return tick >= now && tick - now < kNever && neurons > 0 &&
           due.targets.size() == due.weights.size() &&
           all_of(due.targets, [&](NeuronId target) { return target < neurons; }) &&
           all_of(due.learners, [&](uint32_t learner) { return learner < learners; });
  };
  requireIntact(now >= 0 && now < kNever && voltages.size() == neurons &&
                    currents.size() == neurons && all_of(inFlight, isSound) &&
                    learntWeights.size() == learners && lastArrivals.size() == learners &&
                    lastFirings.size() == (learners > 0 ? neurons : 0) &&
                    all_of(lastArrivals, isPast) && all_of(lastFirings, isPast),
                "its state does not fit the network");
}

void transfer(Archive& archive, Due& due) { archive(due.targets, due.weights, due.learners); }

void transfer(Archive& archive, MachineState& state) {
  archive(state.now, state.synapticEvents, state.voltages, state.currents, state.inFlight,
          state.learntWeights, state.lastArrivals, state.lastFirings);
}

}  // namespace spk
