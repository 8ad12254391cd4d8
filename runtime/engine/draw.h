// The model's random numbers.
#pragma once

#include <Random123/philox.h>

#include <array>
#include <cstdint>

#include "runtime/network/ids.h"
#include "runtime/session/machine.h"

namespace spk {

using DrawKey = r123::Philox4x32::key_type;

/// Mixes the seed and the run's number into the key of all the run's draws.
inline DrawKey drawKeyOf(const RunKey& run) {
  const auto mixed = r123::Philox2x64()({{run.number, 0}}, {{run.seed}});
  return {{static_cast<uint32_t>(mixed[0]), static_cast<uint32_t>(mixed[0] >> 32)}};
}

/// The key of each of the generator's rounds. The first is the key itself.
using RoundKeys = std::array<DrawKey, r123::Philox4x32::rounds>;

inline RoundKeys roundKeysOf(DrawKey key) {
  RoundKeys keys;
  for (uint32_t round = 0; round < keys.size(); ++round) {
    keys[round] = {{key[0] + round * PHILOX_W32_0, key[1] + round * PHILOX_W32_1}};
  }
  return keys;
}

/// A draw has 53 bits, and its leading 16 nearly always decide it. So one call of the generator
/// gives those for eight ticks, and the rest come from a call of their own.
constexpr int kTicksPerLeadingCall = 8;
constexpr int kTrailingBits = 37;

inline r123::Philox4x32::ctr_type drawWords(DrawKey key, uint64_t identity, uint64_t counter) {
  return r123::Philox4x32()(
      {{static_cast<uint32_t>(identity), static_cast<uint32_t>(identity >> 32),
        static_cast<uint32_t>(counter), static_cast<uint32_t>(counter >> 32)}},
      key);
}

/// Those of one of a call's ticks.
inline uint16_t leadingBits(const r123::Philox4x32::ctr_type& words, size_t tick) {
  return static_cast<uint16_t>(words[tick / 2] >> (tick % 2 * 16));
}

/// Uniform on [0, 1). A neuron above its threshold fires if this is below its p.
inline double draw(DrawKey key, uint64_t identity, Tick tick) {
  const uint64_t leading = leadingBits(drawWords(key, identity, tick / kTicksPerLeadingCall),
                                       tick % kTicksPerLeadingCall);
  const auto more = drawWords(key, identity, tick + kNever);
  const uint64_t trailing = (uint64_t{more[0]} << 32 | more[1]) >> (64 - kTrailingBits);
  return static_cast<double>(leading << kTrailingBits | trailing) * 0x1p-53;
}

}  // namespace spk
