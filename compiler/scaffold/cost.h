#pragma once

#include <cstdint>
#include <limits>

namespace spk {

struct Cost {
  double neurons = 0;
  double steps = 0;

  static constexpr Cost impossible() { return {std::numeric_limits<double>::infinity()}; }
  bool possible() const { return neurons < impossible().neurons; }
  Cost operator+(Cost other) const { return {neurons + other.neurons, steps + other.steps}; }
};

/// What coding inference saves first.
enum class Objective : uint8_t { Neurons, Steps };

/// The other quantity breaks ties. It also counts a little, so that no circuit takes a million
/// steps to save one neuron, or the reverse.
inline double scoreOf(Cost cost, Objective objective) {
  constexpr double kMinor = 1.0 / 1024;
  return objective == Objective::Neurons ? cost.neurons + kMinor * cost.steps
                                         : cost.steps + kMinor * cost.neurons;
}

}  // namespace spk
