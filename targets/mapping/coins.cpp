#include "targets/mapping/coins.h"

#include <algorithm>
#include <cmath>

namespace spk::mapping {
namespace {

/// Eight chances reach 2^−64, and the source's own draws are no finer.
constexpr size_t kLongestChain = 15;

/// Chances whose product is close to `p`. All but the last are powers of two, which are exact and
/// leave the last as many digits as can be.
llvm::SmallVector<uint16_t, 3> factorise(double p, size_t count) {
  llvm::SmallVector<uint16_t, 3> factors;
  while (factors.size() + 1 < count) {
    uint16_t factor = kCertain;
    for (; factor > 1 && p <= 0.5; factor /= 2) p *= 2;
    factors.push_back(factor);
  }
  factors.push_back(std::lround(p * kCertain));
  return factors;
}

}  // namespace

CoinChain CoinChain::of(double p, size_t length) {
  const bool rarelyFails = p >= 0.5;
  const double rare = rarelyFails ? 1 - p : p;
  CoinChain chain;
  double product = 1;
  for (const uint16_t factor : factorise(rare, (length + 1) / 2)) {
    product *= static_cast<double>(factor) / kCertain;
    // A certain coin negates the one before it.
    if (chain.chances.empty()) {
      chain.chances.push_back(rarelyFails ? factor : kCertain - factor);
    } else if (rarelyFails) {
      chain.chances.append({kCertain, factor});
    } else {
      chain.chances.append({factor, kCertain});
    }
  }
  chain.error = rare < 0x1p-53 ? 0 : std::abs(product - rare) / rare;
  return chain;
}

size_t CoinChain::lengthFor(Range<double> p) {
  if (p.low != p.high) {
    // A chance of at least this many is within the tolerance, however it was rounded.
    constexpr double kSafeChance = 0.5 / kProbabilityTolerance / kCertain;
    const double rarest = std::min(p.low, 1 - p.high);
    return rarest >= kSafeChance ? 1 : rarest >= kSafeChance / kCertain ? 3 : 5;
  }
  size_t length = 1;
  while (length < kLongestChain && of(p.low, length).error > kProbabilityTolerance) length += 2;
  return length;
}

}  // namespace spk::mapping
