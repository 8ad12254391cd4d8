// A neuron has four weights. Any other is a sum of those, and takes an axon for each summand.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <vector>

#include "targets/truenorth/model/model.h"

namespace spk::truenorth {

using Palette = llvm::SmallVector<int, kAxonTypes>;

/// How many times each weight occurs.
using WeightCounts = std::vector<std::pair<int64_t, int>>;

struct Decomposition {
  Palette palette;
  /// For each of the weights, how many times it takes each entry of the palette.
  std::vector<std::array<int, kAxonTypes>> recipes;
  int64_t axons = 0;
};

/// Chooses a palette that needs few axons. Neurons with weights in the same range tend to get the
/// same one, so that they can share axons. `hint` is tried too, if it is not empty.
Decomposition decompose(const WeightCounts& weights, const Palette& hint);

}  // namespace spk::truenorth
