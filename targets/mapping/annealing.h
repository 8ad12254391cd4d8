// The dice that refinement and placement share. They are seeded, so compiling is repeatable.
#pragma once

#include <cmath>
#include <cstdint>

namespace spk::mapping {

class Dice {
 public:
  /// Uniform on 0 … `count` − 1.
  uint32_t below(uint64_t count) { return static_cast<uint32_t>(next() * count >> 32); }

  /// Metropolis's rule.
  bool accepts(double rise, double temperature) {
    if (rise <= 0) return true;
    return rise < 16 * temperature && next() < 0x1p32 * std::exp(-rise / temperature);
  }

 private:
  /// The top half of Knuth's 64-bit congruential generator.
  uint64_t next() { return (state_ = state_ * 6364136223846793005 + 1442695040888963407) >> 32; }

  uint64_t state_ = 1;
};

}  // namespace spk::mapping
