// Typed indices. Each converts to a number, to index an array, but never to another index.
#pragma once

#include <compare>
#include <cstdint>
#include <limits>

namespace spk {

enum NeuronId : uint32_t {};
enum SynapseId : uint32_t {};
enum LocationId : uint32_t {};
enum TunableId : uint32_t {};

constexpr NeuronId kNoNeuron{std::numeric_limits<uint32_t>::max()};

/// Time on the network's grid. A step of the source is `Network::ticksPerStep` ticks.
using Tick = int64_t;

/// Later than any run. Adding a delay to an earlier tick cannot overflow.
constexpr Tick kNever = Tick{1} << 62;

/// Saturates at kNever.
constexpr Tick ticksIn(int64_t steps, Tick ticksPerStep) {
  return steps < kNever / ticksPerStep ? steps * ticksPerStep : kNever;
}

struct Spike {
  Tick tick;
  NeuronId neuron;
  auto operator<=>(const Spike&) const = default;
};

}  // namespace spk
