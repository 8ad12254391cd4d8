// Splits a threshold gate whose sums are too wide for the chip, as long addition does.
//
// Assumes `quantise`. Guarantees that a neuron that forgets cannot overflow, unless it has a
// tunable, or it could only do so if very many of its senders fired at once.
//
// With a base B, each weight w is B·h + l and the threshold B·H + L, where 0 ≤ L < B. The gate
// keeps the high parts. It fires if Σh + carry > H, where carry = ⌈(Σl − L) / B⌉, and a row of
// small gates counts that out in unary: one adds 1 for each j ≥ 0 with Σl > L + jB, and one takes
// 1 off for each j > 0 with Σl ≤ L − jB. If the high parts are still too wide, they are split
// again.
#include <algorithm>

#include "targets/mapping/passes.h"

namespace spk::mapping {
namespace {

/// The most carries that are spent on an overflow which may never happen.
constexpr int64_t kAffordableCarries = 32;

class Gate {
 public:
  Gate(ChipNetwork& network, NeuronId id, std::span<const SynapseId> incoming, int64_t limit)
      : network_(network), id_(id), incoming_(incoming.begin(), incoming.end()), limit_(limit) {}

  void narrow(bool rangeIsDeclared) {
    while (width() > limit_) {
      const int64_t base = chooseBase();
      if (base == 1) return;
      const auto [low, high] = lowParts(base);
      const int64_t carries = (high - low) / base;
      const bool affordable = !rangeIsDeclared && carries <= kAffordableCarries;
      const bool shrinks = width() / base + carries + 2 < width();
      if (!shrinks || (!affordable && !isUnusable())) return;
      split(base);
    }
  }

 private:
  int64_t& weightOf(SynapseId synapse) { return network_.synapses[synapse].weight; }

  double width() const {
    const auto [low, high] = network_.arrivalRange(incoming_);
    return std::max(-low, high);
  }

  bool isUnusable() {
    return std::abs(network_.neurons[id_].threshold) >= limit_ ||
           std::ranges::any_of(incoming_, [&](auto id) { return std::abs(weightOf(id)) > limit_; });
  }

  Range<int64_t> lowParts(int64_t base) {
    Range<int64_t> sum{0, 0};
    for (const SynapseId id : incoming_)
      (weightOf(id) < 0 ? sum.low : sum.high) += weightOf(id) % base;
    return sum;
  }

  /// The smallest base that leaves the gate narrow, or else the largest that its carries can take.
  int64_t chooseBase() {
    int64_t base = 1;
    while (2 * width() > static_cast<double>(limit_) * base && 2 * base <= limit_) {
      const auto [low, high] = lowParts(2 * base);
      if (std::max(-low, high) > limit_) break;
      base *= 2;
    }
    return base;
  }

  void split(int64_t base) {
    const int64_t threshold = network_.neurons[id_].threshold;
    const int64_t rest = threshold & (base - 1);
    const auto [low, high] = lowParts(base);
    std::vector<SynapseId> carries;
    for (int64_t bar = rest; bar < high; bar += base) carries.push_back(addCarry(1, bar, base));
    for (int64_t bar = base - rest - 1; bar < -low; bar += base) {
      carries.push_back(addCarry(-1, bar, base));
    }
    for (const SynapseId id : incoming_) weightOf(id) /= base;
    incoming_.insert(incoming_.end(), carries.begin(), carries.end());

    const int64_t narrowed = (threshold - rest) / base;
    network_.neurons[id_].threshold = narrowed;
    network_.changeInitial(
        id_, [&](int64_t initial) { return initial == 0 ? 0 : narrowed + (initial - threshold); });
  }

  /// Adds `sign` to the gate if `sign` · Σl > `bar`.
  SynapseId addCarry(int64_t sign, int64_t bar, int64_t base) {
    const NeuronId carry = network_.add({.threshold = bar,
                                         .origin = id_,
                                         .activity = network_.neurons[id_].activity,
                                         .role = Role::Carry});
    for (const SynapseId id : incoming_) {
      const auto [pre, post, weight, delay] = network_.synapses[id];
      if (weight % base != 0) network_.connect(pre, carry, sign * (weight % base), delay);
    }
    return network_.connect(carry, id_, sign, 0);
  }

  ChipNetwork& network_;
  NeuronId id_;
  std::vector<SynapseId> incoming_;
  int64_t limit_;
};

}  // namespace

void addCarries(Mapping& mapping) {
  ChipNetwork& network = mapping.network;
  const Lists<SynapseId> incoming = network.incoming();
  std::vector<bool> tuned(mapping.sourceNeurons());
  std::vector<bool> draws(mapping.sourceNeurons());
  for (const Tunable& tunable : mapping.program->network.tunables) {
    const bool isWeight = tunable.field == Tunable::Field::Weight;
    const uint32_t neuron = isWeight ? network.synapses[tunable.index].post : tunable.index;
    (tunable.field == Tunable::Field::Probability ? draws : tuned)[neuron] = true;
  }
  for (uint32_t id = 0; id < mapping.sourceNeurons(); ++id) {
    const Model& model = mapping.models[id];
    if (!model.forgets || tuned[id]) continue;
    // A veto needs room too: up to twice as much again.
    const int64_t limit = mapping.chip.maxArrivals / (draws[id] || model.neuron.p < 1 ? 3 : 1);
    const bool declared = mapping.program->manifest.origins.groupOf(NeuronId{id}).range.has_value();
    Gate(network, NeuronId{id}, incoming[id], limit).narrow(declared);
  }
}

}  // namespace spk::mapping
