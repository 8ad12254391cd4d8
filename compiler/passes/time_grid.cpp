#include "compiler/passes/time_grid.h"

#include <cmath>
#include <numeric>

#include "runtime/support/limits.h"

namespace spk {
namespace {

constexpr long double kTolerance = 1e-12L;

std::string_view stepwiseFeatureOf(const Neuron& neuron) {
  if (neuron.isInput) return "";
  if (neuron.bias != 0) return "has a bias";
  if (neuron.p < 1) return "has p below 1";
  if ((neuron.decay != 0 && neuron.decay != 1) || neuron.currentDecay != 1) return "decays in part";
  const bool staysAbove = neuron.subtracts ? neuron.decay == 0 : neuron.reset > neuron.threshold;
  return staysAbove || neuron.drivesItself() ? "can fire without input" : "";
}

Neuron atWorstOf(Neuron neuron, const Tunable& tunable) {
  if (tunable.field == Tunable::Field::Threshold) neuron.threshold = tunable.min;
  if (tunable.field == Tunable::Field::Probability) neuron.p = tunable.min;
  if (tunable.field == Tunable::Field::Bias)
    neuron.bias = tunable.min != 0 ? tunable.min : tunable.max;
  return neuron;
}

}  // namespace

// The continued fraction that both ends of the interval share, closed by the smallest term that
// falls between them.
TimeGrid::Fraction TimeGrid::fractionOf(double steps) {
  if (steps > kLongest) throw Error(Fault::Limit, "{} steps are past the limit of 2^53", steps);
  if (steps == std::floor(steps)) return {static_cast<int64_t>(steps), 1};
  if (const auto known = fractions_.find(steps); known != fractions_.end()) return known->second;

  long double low = steps * (1 - kTolerance);
  long double high = steps * (1 + kTolerance);
  Fraction before{0, 1};
  Fraction last{1, 0};
  for (bool closed = false; !closed;) {
    closed = std::ceil(low) <= high;
    const long double term = closed ? std::ceil(low) : std::floor(low);
    if (term * last.denominator + before.denominator > kFinestGrid) {
      throw Error(Fault::Limit, "{} needs a time grid finer than 10^-9 steps", steps)
          .help("round the delays to a few decimal places");
    }
    const auto whole = static_cast<int64_t>(term);
    before = std::exchange(last, {whole * last.numerator + before.numerator,
                                  whole * last.denominator + before.denominator});
    low = 1 / (std::exchange(high, 1 / (low - term)) - term);
  }
  return fractions_[steps] = last;
}

void TimeGrid::refine(double steps) {
  ticksPerStep_ = std::lcm(ticksPerStep_, fractionOf(steps).denominator);
  if (ticksPerStep_ > kFinestGrid) {
    throw Error(Fault::Limit, "with {}, the delays need a time grid finer than 10^-9 steps", steps)
        .help("round the delays to a few decimal places");
  }
}

Tick TimeGrid::convert(double steps) {
  const auto [numerator, denominator] = fractionOf(steps);
  if (ticksPerStep_ % denominator != 0) {
    throw Error(Fault::Value, "step {} is not on the network's grid, which has {} ticks to a step",
                steps, ticksPerStep_);
  }
  const Tick ticks = spk::ticksIn(numerator, ticksPerStep_ / denominator);
  if (ticks == kNever) throw Error(Fault::Limit, "{} steps are too many on so fine a grid", steps);
  return ticks;
}

// As floats, 0.07 × 100 is a little above 7.
double TimeGrid::ticksBefore(double steps) const {
  const double ticks = steps * static_cast<double>(ticksPerStep_);
  const double nearest = std::round(ticks);
  return std::abs(ticks - nearest) <= kTolerance * ticks ? nearest : std::ceil(ticks);
}

void checkFitsFineGrid(const Program& program, const Location& cause) {
  const Network& network = program.network;
  const auto check = [&](const Neuron& neuron, NeuronId id) {
    const std::string_view feature = stepwiseFeatureOf(neuron);
    if (feature.empty()) return;
    throw Error(Fault::Value, "'{}' {}, which is ambiguous with fractional delays",
                program.manifest.origins.nameOf(id), feature)
        .at(program.manifest.origins.locationOf(id))
        .note(cause, "a fractional time is given here")
        .help(fmt::format("multiply all delays by {} to make them whole", network.ticksPerStep));
  };
  for (uint32_t id = 0; id < network.neurons.size(); ++id) check(network.neurons[id], NeuronId{id});
  for (const Tunable& tunable : network.tunables) {
    if (tunable.field == Tunable::Field::Weight) continue;
    check(atWorstOf(network.neurons[tunable.index], tunable), NeuronId{tunable.index});
  }
}

}  // namespace spk
