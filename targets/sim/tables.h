// A network as the simulator runs it: plain arrays, the same in memory and in a .spkb file.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "runtime/network/network.h"

namespace spk::sim {

/// Neurons are updated in chunks of this many consecutive ones.
constexpr uint32_t kChunk = 32;

template <typename T>
using PerLane = std::array<T, kChunk>;

/// A neuron fires if its draw, as a 53-bit integer, is below its odds.
constexpr int64_t kCertain = int64_t{1} << 53;
inline int64_t oddsOf(double p) { return static_cast<int64_t>(std::ceil(p * kCertain)); }

/// The parameters of a chunk. Chunks that are alike share one.
struct ChunkModel {
  PerLane<double> threshold;
  PerLane<double> bias;
  PerLane<double> reset;
  PerLane<double> keep;         ///< 1 - decay
  PerLane<double> currentKeep;  ///< 1 - current_decay
  PerLane<int64_t> odds;        ///< 0 for inputs, and for the lanes past the last neuron.
  uint64_t subtracts;           ///< A bit for each lane.
};

/// Integer weights count in `Figures::unit`.
enum class WeightType : uint64_t { Int8, Int16, Int32, Double };

/// Calls `use` with a zero of that type.
decltype(auto) withWeightType(WeightType type, auto&& use) {
  switch (type) {
    case WeightType::Int8: return use(int8_t{});
    case WeightType::Int16: return use(int16_t{});
    case WeightType::Int32: return use(int32_t{});
    default: return use(double{});
  }
}

/// What holds the sum of one tick's arrivals at a neuron.
template <typename Weight>
using SumOf = std::conditional_t<std::is_same_v<Weight, int8_t>, int16_t, Weight>;

/// Whether `value` is a whole number no larger in size than `limit`, which is below 2^63.
inline bool isWholeWithin(double value, double limit) {
  return std::abs(value) <= limit && value == static_cast<double>(static_cast<int64_t>(value));
}

struct Figures {
  Tick ticksPerStep;
  WeightType weightType;
  double unit;        ///< A power of two, at most 1.
  double largestSum;  ///< In units: no tick's arrivals at a neuron can add up to more in size.
  Tick commonDelay;   ///< Nearly all of the short delays are at most this.
  Tick longestDelay;
};

/// A Tunable, with a weight's `index` turned into its slot.
struct Knob {
  uint32_t field;
  uint32_t index;
};

struct LearningRule {
  uint64_t rule;  ///< A Plasticity::Rule.
  double potentiation;
  double depression;
  double tau;
  double min;
  double max;
};

struct LearningSynapse {
  SynapseId id;
  NeuronId sender;
  uint32_t slot;
  uint32_t rule;
};

/// Packs a synapse's target and delay in 32 bits.
struct RouteCode {
  int targetBits;

  explicit RouteCode(size_t neurons)
      : targetBits(std::bit_width(std::max<size_t>(neurons, kChunk) - 1)) {}

  /// This delay and longer ones are found in `Tables::delays`.
  Tick escape() const { return Tick{1} << (32 - targetBits); }
  uint32_t encode(NeuronId target, Tick delay) const {
    return static_cast<uint32_t>(std::min(delay, escape()) - 1) << targetBits | target;
  }
  uint32_t target(uint32_t route) const { return route & ((uint32_t{1} << targetBits) - 1); }
  Tick delay(uint32_t route) const { return (route >> targetBits) + 1; }

  /// The neurons form at most 64 slices of 2^sliceBits, and a block is some consecutive slices.
  int sliceBits() const { return std::max(targetBits - 6, std::countr_zero(kChunk)); }
};

struct Tables {
  Figures figures{};

  std::span<const ChunkModel> models;
  std::span<const uint32_t> modelOfChunk;
  std::span<const double> initials;
  std::span<const uint64_t> identities;  ///< Padded to whole chunks. Empty if nothing draws.
  std::span<const NeuronId> variedNeurons;
  std::span<const double> variedInitials;  ///< As in RunInitials.

  /// A synapse's place is its slot. A sender's slots form its row, which is in order of the
  /// target's slice and otherwise in the order of summation.
  std::span<const uint32_t> rowStarts;  ///< One more than there are senders.
  std::span<const uint32_t> routes;
  std::span<const std::byte> weightBytes;
  std::span<const Tick> delays;  ///< Empty if every delay fits in its route.

  std::span<const Knob> knobs;
  std::span<const LearningRule> rules;
  std::span<const LearningSynapse> learning;  ///< In order of id.

  std::vector<std::shared_ptr<const void>> storage;  ///< Owns what the spans show.
  /// Whether the synapses are in a mapped file that is read through, and not run from.
  bool passesThrough = false;

  size_t neuronCount() const { return initials.size(); }
  /// The senders are the neurons, except in one rank's part of a network, which numbers its own.
  size_t senderCount() const { return rowStarts.size() - 1; }
  RouteCode code() const { return RouteCode(neuronCount()); }
  template <typename Weight>
  const Weight* weights() const {
    return reinterpret_cast<const Weight*>(weightBytes.data());
  }
  Tick delayOf(uint32_t slot) const {
    return delays.empty() ? code().delay(routes[slot]) : delays[slot];
  }
  double weightOf(uint32_t slot) const {
    return withWeightType(figures.weightType, [&]<typename Weight>(Weight) {
      return weights<Weight>()[slot] * (std::is_integral_v<Weight> ? figures.unit : 1);
    });
  }
  size_t weightSize() const {
    return withWeightType(figures.weightType, [](auto zero) { return sizeof zero; });
  }
  /// A synapse's place in `learning`. Throws an Error if it does not learn.
  size_t placeOfLearning(SynapseId synapse) const;

  /// Takes the values into `storage`.
  template <typename Vector>
  std::span<const typename Vector::value_type> keep(Vector values) {
    const auto owner = std::make_shared<const Vector>(std::move(values));
    storage.push_back(owner);
    return *owner;
  }
  /// If `passesThrough`, lets the memory go that holds the slots before `end`.
  void release(uint32_t end) const;
};

/// Calls `visit(sender, begin, end)` with the slots of each row in turn.
void forEachRow(const Tables& tables, auto&& visit) {
  constexpr int kSlotsAtOnceBits = 20;
  for (uint32_t sender = 0; sender < tables.senderCount(); ++sender) {
    const uint32_t begin = tables.rowStarts[sender];
    const uint32_t end = tables.rowStarts[sender + 1];
    visit(sender, begin, end);
    if ((begin ^ end) >> kSlotsAtOnceBits != 0) tables.release(end);
  }
  tables.release(tables.routes.size());
}

constexpr size_t chunksFor(size_t neurons) { return (neurons + kChunk - 1) / kChunk; }

/// The neurons of a block. It starts at a slice.
struct NeuronRange {
  uint32_t first;
  uint32_t end;

  uint32_t size() const { return end - first; }
  bool contains(uint32_t neuron) const { return neuron - first < size(); }
};

}  // namespace spk::sim
