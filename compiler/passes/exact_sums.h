// When may a pass change the order in which a neuron adds things up?
#pragma once

#include <cmath>
#include <vector>

#include "runtime/network/network.h"

namespace spk {

/// Whether the number is a multiple of 2^-16, and small enough that sums of such never round.
inline bool addsExactly(double number) {
  const double scaled = std::ldexp(number, 16);
  return scaled == std::floor(scaled) && std::abs(number) < 0x1p36;
}

/// For each neuron, whether its arrivals give the same sum in any order.
std::vector<bool> neuronsWithExactSums(const Network& network);

/// For each synapse, whether its weight can change.
std::vector<bool> changingSynapses(const Network& network);

}  // namespace spk
