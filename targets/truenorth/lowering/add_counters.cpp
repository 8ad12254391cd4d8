// Counts inputs of equal weight before a sum is spread, so that its ticks grow with the logarithm
// of their number. Pools alone pass on every spike, a core's worth in each tick.
//
// Assumes a sum from `buildUnits`. Guarantees terms with the same total in every step.
//
// A *counter* takes nearly a core of lines, and gives their count 16·h + l on 29. Gate j fires if
// the count is at least 16·j, so h gates fire. Fifteen more neurons keep the count for a tick, and
// lose 16 for each of those gates. The clock then lifts them so that l fire, and clears the others.
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <map>

#include "targets/truenorth/lowering/passes.h"

namespace spk::truenorth {
namespace {

constexpr int kRadix = 16;
/// Above any count, and low enough that one axon clears what is left.
constexpr int kLift = kMaxWeight + 1 - kRadix;
constexpr Tick kTicksOfCounter = 2;
/// Fewer lines would give nearly as many.
constexpr size_t kLeastLines = 3 * kRadix;

/// Takes out the terms that are worth counting, a counter's worth in each run.
std::vector<Terms> takeRuns(Terms& terms, int axons) {
  std::map<int64_t, Terms> byWeight;
  for (const Term& term : std::exchange(terms, {})) {
    const bool isPlain = term.knob == kNoKnob && term.line.sender != kClock;
    (isPlain ? byWeight[term.weight] : terms).push_back(term);
  }
  // The gates and the clock need axons too.
  const size_t longest = (axons - 2) * kRadix / (kRadix + 1);
  std::vector<Terms> runs;
  for (const auto& [weight, equal] : byWeight) {
    if (equal.size() < kLeastLines) {
      llvm::append_range(terms, equal);
    } else {
      llvm::append_range(runs, splitEvenly(equal, llvm::divideCeil(equal.size(), longest)));
    }
  }
  return runs;
}

/// The terms that counters would leave, for their weights only.
Terms preview(Terms others, std::span<const Terms> runs) {
  for (const Terms& run : runs) {
    others.insert(others.end(), run.size() / kRadix, {{}, kRadix * run.front().weight});
    others.insert(others.end(), kRadix - 1, run.front());
  }
  return others;
}

/// Takes the run's spikes `early`, and adds terms for their count to the sum.
void addCounter(const Terms& run, Tick early, Sum& sum, CircuitBuilder& builder) {
  const int64_t weight = run.front().weight;
  Terms lines;
  for (const Term& term : run) lines.push_back({term.earlier(early).line, 1});

  Terms remainder = lines;
  for (int least = kRadix; least <= std::ssize(run); least += kRadix) {
    const UnitId gate = builder.addHelper(sum.unit);
    builder.defineFitting(gate, {.leak = Amount::of(1 - least)}, lines);
    remainder.push_back({{gate, 1}, -kRadix});
    sum.terms.push_back({{gate, early}, kRadix * weight});
  }
  remainder.push_back({{kClock, sum.firstTick - early + 1}, kLift});
  remainder.push_back({{kClock, sum.firstTick - early + 2}, -kMaxWeight});
  for (int least = 1; least < kRadix; ++least) {
    const UnitId digit = builder.addHelper(sum.unit);
    builder.defineFitting(digit, {.threshold = kLift + least}, remainder);
    sum.terms.push_back({{digit, early - 1}, weight});
  }
}

}  // namespace

Tick addCounters(Sum& sum, Tick taken, CircuitBuilder& builder) {
  while (true) {
    Terms others = sum.terms;
    const std::vector<Terms> runs = takeRuns(others, builder.axons());
    const int64_t savedSpikes = spikesInTrains(sum.terms) - spikesInTrains(preview(others, runs));
    if (savedSpikes / builder.axons() <= kTicksOfCounter) return taken;

    sum.terms = std::move(others);
    for (const Terms& run : runs) addCounter(run, builder.pace().reach - taken, sum, builder);
    taken += kTicksOfCounter;
    builder.need.makeRoomFor({.scale = kTicksOfCounter + 1, .reach = taken});
  }
}

}  // namespace spk::truenorth
