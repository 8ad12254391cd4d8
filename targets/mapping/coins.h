// Probabilities from coins of 8 bits.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>

#include "targets/mapping/chip_network.h"

namespace spk::mapping {

/// How far rounding may move a probability, or its complement, relative to itself.
constexpr double kProbabilityTolerance = 0.02;

/// A chain of coins. Each is tossed only if the one before it did not come up, and if the last
/// comes up, the draw fails. A chain of 2n − 1 gives the product of n chances, or its complement.
struct CoinChain {
  llvm::SmallVector<uint16_t, 5> chances;  ///< Out of kCertain.
  double error = 0;                        ///< Relative to the smaller of p and 1 − p.

  /// The chain of this odd length that best lets a draw succeed with probability `p`.
  static CoinChain of(double p, size_t length);
  /// The length that keeps every probability in the range within the tolerance. If the range
  /// reaches 0 or 1, that holds to within 2 in a million of them.
  static size_t lengthFor(Range<double> p);
};

}  // namespace spk::mapping
