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

/// Uniform on [0, 1), in steps of 2^-53. A neuron above its threshold fires if this is below p.
inline double draw(DrawKey key, uint64_t identity, Tick tick) {
  const auto bits =
      r123::Philox4x32()({{static_cast<uint32_t>(identity), static_cast<uint32_t>(identity >> 32),
                           static_cast<uint32_t>(tick), static_cast<uint32_t>(tick >> 32)}},
                         key);
  return static_cast<double>((uint64_t{bits[0]} << 32 | bits[1]) >> 11) * 0x1p-53;
}

}  // namespace spk
