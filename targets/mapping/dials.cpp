#include "targets/mapping/dials.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "targets/mapping/coins.h"
#include "targets/mapping/units.h"

namespace spk::mapping {
namespace {

int64_t wholeUnits(const SourceMap& map, const Model& model, double value) {
  if (std::fmod(value, model.unit) != 0 && !map.mayRound) {
    throw Error(Fault::Target, "the chip holds it in steps of {}", model.unit);
  }
  return std::llround(value / model.unit);
}

llvm::SmallVector<int64_t, 5> chances(const SourceMap& map, const Dial& dial, double p) {
  const CoinChain chain = CoinChain::of(p, dial.count);
  if (chain.error > kProbabilityTolerance && !map.mayRound) {
    throw Error(Fault::Target, "the chip's coins cannot come within {}% of that",
                100 * kProbabilityTolerance);
  }
  const bool hasOwnCoin = map.registers[dial.first].index == dial.neuron;
  if (hasOwnCoin) return {kCertain - chain.chances.front()};
  return {chain.chances.begin(), chain.chances.end()};
}

llvm::SmallVector<int64_t, 5> valuesFor(const SourceMap& map, const Dial& dial, double value,
                                        Neuron& neuron) {
  const Model& model = map.models[map.modelOf[dial.neuron]];
  switch (dial.tunable.field) {
    case Tunable::Field::Weight: return {wholeUnits(map, model, value)};
    case Tunable::Field::Probability: neuron.p = value; return chances(map, dial, value);
    case Tunable::Field::Threshold: neuron.threshold = value; break;
    case Tunable::Field::Bias:
      neuron.bias = value;
      if (!model.forgets) return {wholeUnits(map, model, value)};
  }
  const double threshold =
      unitsBelow(neuron.threshold, model.forgets ? neuron.bias : 0, model.unit);
  return {static_cast<int64_t>(threshold) - model.offset};
}

}  // namespace

llvm::SmallVector<int64_t, 5> turnDial(const SourceMap& map, const Origins& origins,
                                       const Dial& dial, double value, Neuron& neuron) {
  constexpr std::array kFields = {"the threshold of", "the bias of", "the probability of",
                                  "a weight into"};
  Neuron changed = neuron;
  try {
    auto values = valuesFor(map, dial, value, changed);
    for (size_t index = 0; index < values.size(); ++index) {
      const auto [low, high] = map.registers[dial.first + index].range;
      if (values[index] < low || values[index] > high) {
        throw Error(Fault::Target, "it is outside the range that was compiled");
      }
    }
    neuron = changed;
    return values;
  } catch (const Error& why) {
    throw Error(Fault::Target, "cannot set {} '{}' to {}: {}",
                kFields.at(static_cast<size_t>(dial.tunable.field)), origins.nameOf(dial.neuron),
                value, why.what())
        .at(origins.locationOf(dial.neuron))
        .help("declare the tunable with a bound as fine as this value, or use --approximate");
  }
}

}  // namespace spk::mapping
