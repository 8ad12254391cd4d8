// Spreads a sum that no core holds over several neurons and ticks.
//
// Assumes a sum from `buildUnits`. Guarantees that its unit, the *root*, still fires exactly on the
// tick of a step, whichever of its inputs fire.
//
// A *pool* (α = 1, linear reset) takes some inputs early, and plays their total to the root as a
// train of spikes, on one axon. A negative weight w counts as |w|·(1 − x), the 1 from the clock, so
// trains only ever add. The clock keeps the root below its threshold meanwhile, and lets it go in
// one tick.
//
// One tick can only let so much go. Where totals are larger, a *divider* (α = radix, linear reset)
// keeps the low digit of the sum, and plays the carries to the next digit. The root keeps the top
// one; its threshold is moved to where all the low digits are 0, so that it can decide alone.
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <numeric>

#include "targets/truenorth/lowering/passes.h"

namespace spk::truenorth {
namespace {

using mapping::Memory;

constexpr std::array<int64_t, 3> kRadices = {16, 256, 4096};
/// Pools that do not fit a core are fed by others. Two such levels take millions of inputs.
constexpr Tick kPoolLevels = 2;

int64_t roundUp(int64_t value, int64_t step) { return value + floorMod(-value, step); }

int64_t magnitudeOf(const Terms& terms) {
  int64_t total = 0;
  for (const Term& term : terms) total += std::abs(term.weight);
  return total;
}

/// What must be added so that the terms never sum to less than 0.
int64_t inhibitionOf(const Terms& terms) {
  int64_t total = 0;
  for (const Term& term : terms) total += std::max<int64_t>(-term.weight, 0);
  return total;
}

/// Takes the lowest digit off each weight, and returns those.
Terms takeDigit(Terms& terms, int64_t radix) {
  Terms low = terms;
  for (Term& term : low) term.weight %= radix;
  for (Term& term : terms) term.weight /= radix;
  const auto isZero = [](const Term& term) { return term.weight == 0; };
  std::erase_if(low, isZero);
  std::erase_if(terms, isZero);
  return low;
}

/// Trains count in steps of 1, of this, and of 255. It is chosen so that they are short.
int chooseStride(const Terms& terms) {
  std::array<int64_t, kMaxWeight> atLeast{};
  for (const Term& term : terms) ++atLeast[std::abs(term.weight) % kMaxWeight];
  std::partial_sum(atLeast.rbegin(), atLeast.rend(), atLeast.rbegin());
  // Each stride that a weight holds takes one spike in place of so many.
  std::array<int64_t, kMaxWeight> saved{};
  for (int stride = 2; stride < kMaxWeight; ++stride) {
    for (int held = stride; held < kMaxWeight; held += stride)
      saved[stride] += atLeast[held] * (stride - 1);
  }
  return std::max_element(saved.begin() + 2, saved.end()) - saved.begin();
}

/// Cuts terms into runs whose magnitudes total `capacity`.
std::vector<Terms> cut(const Terms& terms, int64_t capacity) {
  std::vector<Terms> runs;
  int64_t room = 0;
  for (const Term& term : terms) {
    for (int64_t rest = std::abs(term.weight); rest > 0;) {
      if (room == 0) runs.emplace_back(), room = capacity;
      const int64_t part = std::min({rest, room, int64_t{kMaxWeight}});
      runs.back().push_back({term.line, term.weight < 0 ? -part : part, term.knob});
      rest -= part;
      room -= part;
    }
  }
  return runs;
}

class Spreader {
 public:
  Spreader(Sum sum, Tick taken, CircuitBuilder& builder)
      : sum_(std::move(sum)),
        builder_(builder),
        taken_(taken),
        reach_(builder.pace().reach - taken),
        constant_(forgets() ? -sum_.threshold : 0) {}

  void run() {
    const auto [radix, digits, scale] = chooseDigits();
    if (!forgets()) padding_ = floorMod(-sum_.threshold, scale);
    sum_.terms.push_back({{sum_.unit, builder_.pace().scale}, padding_});
    for (Tick above = digits; above > 0; --above) addDivider(radix, above);
    noteVoltagePart(sum_.unit);
    needScale(2);
    if (!defineRoot(sum_.terms, carries_)) poolRoot();
  }

 private:
  struct Digits {
    int64_t radix;
    Tick count = 0;
    int64_t scale = 1;
  };
  /// Pools, as the terms of the neuron that they feed.
  struct Trains {
    Terms terms;
    Palette palette;
    Tick levels = 0;  ///< The most pools that a spike passes through.
  };

  bool forgets() const { return sum_.memory == Memory::Forgets; }
  Term fromClock(Tick early, int64_t weight) const {
    return {{kClock, sum_.firstTick - early}, weight};
  }
  Term afterEachStep(int64_t weight) const { return fromClock(-1, weight); }

  void needScale(Tick ticks) { builder_.need.scale = std::max(builder_.need.scale, ticks); }
  /// `before` more ticks must lie between one step and the first inputs of the next.
  void needReach(Tick ticks, Tick before) {
    builder_.need.reach = std::max(builder_.need.reach, ticks + taken_);
    needScale(std::max(ticks, reach_) + before + 1);
  }

  void noteVoltagePart(UnitId part) {
    if (!forgets())
      builder_.circuit.voltageParts.push_back(
          {NeuronId(sum_.unit), part, scale_, padding_, sum_.lent});
  }

  /// The digits that leave the root a small enough sum, in the fewest ticks.
  Digits chooseDigits() const {
    // The root's hold and its release may each take 3/16 of the axons.
    const int64_t largestAtRoot = kMaxWeight * (builder_.axons() * 3 / 16);
    const int64_t total = magnitudeOf(sum_.terms) + std::abs(constant_) + sum_.backlog;
    std::pair<Tick, Digits> best = {kNever, {}};
    for (const int64_t radix : kRadices) {
      Digits digits{radix};
      Tick carries = 0;
      while (total / digits.scale > largestAtRoot) {
        ++digits.count;
        digits.scale *= radix;
        int64_t low = 0;
        for (const Term& term : sum_.terms) low += std::abs(term.weight) % digits.scale;
        carries = std::max(carries, low / digits.scale);
      }
      if (digits.count + carries < best.first) best = {digits.count + carries, digits};
    }
    return best.second;
  }

  /// Returns the pool, and the levels of pools that it has under it.
  std::pair<UnitId, Tick> addPool(const Terms& terms) {
    const UnitId pool = builder_.addHelper(sum_.unit);
    const NeuronType type{.resetMode = ResetMode::Linear};
    Terms inputs = terms;
    inputs.push_back(fromClock(reach_, inhibitionOf(terms)));
    if (builder_.define(pool, type, std::move(inputs))) return {pool, 0};

    const size_t parts = std::min<size_t>(terms.size() / builder_.axons() + 2, builder_.axons());
    Terms feeders;
    Tick levels = 0;
    for (const Terms& part : splitEvenly(terms, parts)) {
      const auto [feeder, below] = addPool(part);
      feeders.push_back({{feeder, 1}, 1});
      levels = std::max(levels, below + 1);
    }
    builder_.defineFitting(pool, type, std::move(feeders));
    return {pool, levels};
  }

  /// Plays the sum of the terms, and their inhibition, on at most `axons` axons. The last spike
  /// arrives `deadline` ticks early at the latest.
  Trains addTrains(Terms terms, int64_t axons, Tick deadline) {
    for (Term& term : terms) term = term.earlier(reach_);
    const int stride = chooseStride(terms);
    Terms middle = takeDigit(terms, kMaxWeight);
    const Terms low = takeDigit(middle, stride);
    const std::array<std::pair<const Terms*, int>, 3> counts = {
        {{&low, 1}, {&middle, stride}, {&terms, kMaxWeight}}};

    const std::array totals = {magnitudeOf(low), magnitudeOf(middle), magnitudeOf(terms)};
    const auto poolsOf = [&](int64_t capacity) {
      int64_t pools = 0;
      for (const int64_t total : totals) pools += llvm::divideCeil(total, capacity);
      return pools;
    };
    const int64_t spikes = poolsOf(1);
    int64_t capacity = std::max<int64_t>(spikes / axons, 1);
    while (poolsOf(capacity) > axons) ++capacity;
    // Ticks that other neurons need anyway make for fewer pools.
    const Tick ticks = reach_ - deadline;
    capacity = std::max(capacity, ticks - (4 * ticks > builder_.axons() ? kPoolLevels : 0));

    Trains trains{.palette = {1, stride, kMaxWeight, -kMaxWeight}};
    for (const auto& [part, weight] : counts) {
      for (const Terms& run : cut(*part, capacity)) {
        const auto [pool, below] = addPool(run);
        trains.terms.push_back({{pool, 1}, weight});
        trains.levels = std::max(trains.levels, below + 1);
        needReach(deadline + below + magnitudeOf(run), 0);
      }
    }
    return trains;
  }

  /// Takes the lowest digit that is left. Its last carry leaves `deadline` ticks early.
  void addDivider(int64_t radix, Tick deadline) {
    Terms low = takeDigit(sum_.terms, radix);
    const int64_t inhibition = inhibitionOf(low);
    low.push_back(fromClock(0, floorMod(constant_ - inhibition, radix)));
    constant_ = floorDiv(constant_ - inhibition, radix);
    const int64_t kept = forgets() ? 0 : radix - 1;
    const int64_t carries = (magnitudeOf(low) + carries_ + kept) / radix;

    const UnitId divider = builder_.addHelper(sum_.unit);
    const Digit initial{padding_, scale_, radix};
    builder_.follow(sum_.initialRegister, divider, Setting::Kind::Potential, initial);
    const NeuronType type{.threshold = static_cast<int32_t>(radix),
                          .resetMode = ResetMode::Linear,
                          .initial = static_cast<int32_t>(initial.of(sum_.initial))};
    // The floor at 0 clears the remainder: after every step, after a spike, or never.
    const int64_t clearing = -roundUp(radix - 1, kMaxWeight);
    const Tick afterSpike = 1 + builder_.pace().splitters;
    Terms fixed = carry_;
    if (forgets()) fixed.push_back(afterEachStep(clearing));
    if (sum_.memory == Memory::Keeps) fixed.push_back({{sum_.unit, afterSpike}, clearing});

    Terms direct = fixed;
    for (const Term& term : low) direct.push_back(term.earlier(reach_));
    direct.push_back(fromClock(reach_, inhibition));
    Tick levels = 0;
    if (!builder_.define(divider, type, std::move(direct))) {
      Trains trains = addTrains(low, builder_.axons() - 1 + clearing / kMaxWeight, deadline);
      trains.terms.insert(trains.terms.end(), fixed.begin(), fixed.end());
      builder_.defineFitting(divider, type, std::move(trains.terms), trains.palette);
      levels = trains.levels;
    }
    needReach(deadline + levels + std::max<int64_t>(carries, 1) - 1, forgets() ? 1 : afterSpike);
    noteVoltagePart(divider);
    carry_ = {{{divider, 1}, 1}};
    carries_ = carries;
    scale_ *= radix;
  }

  /// The clock's two terms that keep the root quiet while up to `early` arrives before the step.
  struct Hold {
    int64_t taken;
    int64_t released;
  };
  Hold holdFor(int64_t early) const {
    if (!forgets()) {
      const int64_t backlog = sum_.backlog > 0 ? sum_.backlog / scale_ + 1 : 0;
      const int64_t taken = roundUp(early + backlog, kMaxWeight);
      return {taken, taken + constant_};
    }
    const int64_t released = roundUp(constant_ + early + 1, kMaxWeight);
    return {roundUp(released - constant_ - 1, kMaxWeight), released};
  }

  NeuronType rootIntegrator(int64_t hold) const {
    return integrator(sum_.memory, (sum_.threshold + padding_) / scale_,
                      rootDigit(hold).of(sum_.initial));
  }
  Digit rootDigit(int64_t hold) const { return {padding_ - hold * scale_, scale_}; }

  bool defineRoot(Terms terms, int64_t early, const Palette& hint = {}) {
    const auto [taken, released] = holdFor(early);
    terms.insert(terms.end(), carry_.begin(), carry_.end());
    terms.push_back(afterEachStep(-taken));
    terms.push_back(fromClock(0, released));
    const NeuronType type =
        forgets() ? NeuronType{.threshold = static_cast<int32_t>(released - constant_)}
                  : rootIntegrator(taken);
    if (!builder_.define(sum_.unit, type, std::move(terms), hint)) return false;
    builder_.follow(sum_.initialRegister, sum_.unit, Setting::Kind::Potential, rootDigit(taken));
    return true;
  }

  void poolRoot() {
    constant_ -= inhibitionOf(sum_.terms);
    if (!forgets()) {
      // The clock reaches the root only in steps of 255.
      sum_.terms.push_back(fromClock(0, floorMod(constant_, kMaxWeight)));
      constant_ -= sum_.terms.back().weight;
    }
    const int64_t early = carries_ + magnitudeOf(sum_.terms);
    const auto [taken, released] = holdFor(early);
    const int64_t axons =
        builder_.axons() - std::ssize(carry_) - (taken + std::abs(released)) / kMaxWeight;
    Trains trains = addTrains(sum_.terms, axons, 0);
    if (!defineRoot(std::move(trains.terms), early, trains.palette)) {
      throw std::logic_error("a TrueNorth neuron outgrew its budget of axons");
    }
  }

  Sum sum_;  ///< Its terms keep only the digits that no divider has taken.
  CircuitBuilder& builder_;
  Tick taken_;
  Tick reach_;
  int64_t constant_;  ///< Is added in every step. One that forgets fires if the total is 0 or more.
  int64_t padding_ = 0;  ///< Raises threshold and voltage, to clear the threshold's low digits.
  int64_t scale_ = 1;    ///< What 1 in the terms now stands for.
  Terms carry_;          ///< From the last divider, if there is one.
  int64_t carries_ = 0;  ///< The most that it sends in a step.
};

}  // namespace

int64_t spikesInTrains(const Terms& terms) {
  const int stride = chooseStride(terms);
  int64_t spikes = 0;
  for (const Term& term : terms) {
    const int64_t rest = std::abs(term.weight) % kMaxWeight;
    spikes += std::abs(term.weight) / kMaxWeight + rest / stride + rest % stride;
  }
  return spikes;
}

void spreadSum(Sum sum, Tick taken, CircuitBuilder& builder) {
  mergeTerms(sum.terms);
  if (sum.mayCount) taken = addCounters(sum, taken, builder);
  Spreader(std::move(sum), taken, builder).run();
}

}  // namespace spk::truenorth
