#include "targets/sim/figures.h"

#include <numeric>
#include <random>

namespace spk::sim {
namespace {

/// The largest power of two, from 2^-20 to 1, of which some numbers are all multiples.
class CommonUnit {
 public:
  void include(double value) {
    const double scaled = value * kFinest;
    if (isWholeWithin(scaled, 0x1p62)) {
      bits_ |= static_cast<int64_t>(scaled);
    } else {
      exists_ = false;
    }
  }
  bool exists() const { return exists_; }
  double value() const { return static_cast<double>(bits_ & -bits_) / kFinest; }

 private:
  static constexpr int64_t kFinest = 1 << 20;
  int64_t bits_ = kFinest;
  bool exists_ = true;
};

/// Refines the weights' unit so that voltages are whole in it too, where they can be.
CommonUnit withVoltages(CommonUnit weights, const Network& network) {
  CommonUnit unit = weights;
  for (const Neuron& neuron : network.neurons) {
    if (neuron.isInput) continue;
    if ((neuron.decay != 0 && neuron.decay != 1) || neuron.currentDecay != 1) return weights;
    for (const double value : {neuron.bias, neuron.reset, neuron.initial}) unit.include(value);
  }
  for (const double value : network.runInitials.values) unit.include(value);
  return unit.exists() ? unit : weights;
}

/// Bounds on single weights, and on a tick's sum: a synapse delivers at most once in a tick.
class WeightBounds {
 public:
  explicit WeightBounds(size_t neurons) : totals_(2 * neurons, 0.0) {}

  void include(NeuronId target, double weight) {
    totals_[2 * size_t{target} + (weight < 0 ? 1 : 0)] += std::abs(weight);
    if (std::abs(weight) > largestWeight_) [[unlikely]] {
      largestWeight_ = std::abs(weight);
    }
  }
  double largestWeight() const { return largestWeight_; }
  double largestSum() const {
    return totals_.empty() ? 0 : *std::max_element(totals_.begin(), totals_.end());
  }

 private:
  Buffer<double> totals_;  ///< Of each neuron's positive weights, and of its negative ones.
  double largestWeight_ = 0;
};

WeightType narrowestType(double largestWeight, double largestSum) {
  if (largestSum > INT32_MAX) return WeightType::Double;
  if (largestSum > INT16_MAX) return WeightType::Int32;
  return largestWeight > INT8_MAX ? WeightType::Int16 : WeightType::Int8;
}

/// It only tunes the engine, so a sample will do.
Tick commonDelayOf(const Network& network) {
  constexpr size_t kSample = 1 << 16;
  const size_t synapses = network.synapses.size();
  std::minstd_rand random;
  std::array<uint64_t, 64> counts{};  // Of delays above 2^(k-1) and at most 2^k.
  for (size_t i = 0; i < std::min(synapses, kSample); ++i) {
    const size_t index = synapses <= kSample ? i : (i * synapses + random() % synapses) / kSample;
    ++counts[std::bit_width(static_cast<uint64_t>(network.synapses[index].delay - 1))];
  }
  constexpr int kShortBits = 11;
  const uint64_t total = std::accumulate(&counts[0], &counts[kShortBits + 1], uint64_t{0});
  int bits = 0;
  for (uint64_t covered = counts[0]; covered < total - total / 100;) covered += counts[++bits];
  return Tick{1} << bits;
}

}  // namespace

Figures measure(const Network& network) {
  CommonUnit unit;
  WeightBounds bounds(network.neurons.size());
  Tick longestDelay = 1;
  for (const Synapse& synapse : network.synapses) {
    unit.include(synapse.weight);
    bounds.include(synapse.post, synapse.weight);
    longestDelay = std::max(longestDelay, synapse.delay);
  }
  for (const Tunable& tunable : network.tunables) {
    if (tunable.field != Tunable::Field::Weight) continue;
    bounds.include(network.synapses[tunable.index].post, tunable.min);
    bounds.include(network.synapses[tunable.index].post, tunable.max);
  }

  Figures figures{network.ticksPerStep,   WeightType::Double, 1, 0,
                  commonDelayOf(network), longestDelay};
  if (unit.exists() && network.plasticity.empty()) {
    figures.unit = withVoltages(unit, network).value();
    figures.largestSum = bounds.largestSum() / figures.unit;
    figures.weightType = narrowestType(bounds.largestWeight() / figures.unit, figures.largestSum);
  }
  return figures;
}

}  // namespace spk::sim
