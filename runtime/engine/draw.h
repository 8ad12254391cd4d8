// The model's random numbers.
#pragma once

#include <Random123/philox.h>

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

/// A draw has 53 bits, and its leading 16 nearly always decide it. So one call of the generator
/// gives those for eight ticks, and the rest come from a call of their own.
constexpr int kTicksPerLeadingCall = 8;
constexpr int kTrailingBits = 37;

/// Uniform on [0, 1). A neuron above its threshold fires if this is below its p.
inline double draw(DrawKey key, uint64_t identity, Tick tick) {
  const auto words = [&](uint64_t counter) {
    return r123::Philox4x32()(
        {{static_cast<uint32_t>(identity), static_cast<uint32_t>(identity >> 32),
          static_cast<uint32_t>(counter), static_cast<uint32_t>(counter >> 32)}},
        key);
  };
  const Tick half = tick % kTicksPerLeadingCall;
  const uint64_t leading = words(tick / kTicksPerLeadingCall)[half / 2] >> (half % 2 * 16) & 0xffff;
  const auto more = words(tick + kNever);
  const uint64_t trailing = (uint64_t{more[0]} << 32 | more[1]) >> (64 - kTrailingBits);
  return static_cast<double>(leading << kTrailingBits | trailing) * 0x1p-53;
}

}  // namespace spk
