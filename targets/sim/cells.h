// The state of a block's neurons, laid out for the vector code in step.cpp.
#pragma once

#include "runtime/engine/draw.h"
#include "runtime/support/buffer.h"
#include "targets/sim/tables.h"
#include "targets/sim/target.h"

namespace spk::sim {

/// Integer voltages stay within this between ticks, and one tick moves them by at most the rest of
/// the lane's range. So none ever wraps: those that pass it are widened first.
template <typename Lane>
constexpr Lane kVoltageLimit = std::numeric_limits<Lane>::max() / 4 * 3;

/// A ChunkModel in the type of the lanes. Integers count in `Cells::unit`.
template <typename Lane>
struct alignas(64) Profile {
  PerLane<Lane> threshold;
  PerLane<Lane> bias;
  PerLane<Lane> reset;
  PerLane<Lane> keep;  ///< For integers a mask: all ones or zero.
  PerLane<uint16_t> leadingOdds;

  // A bit for each lane that…
  uint32_t draws;
  uint32_t subtracts;
  uint32_t hasCurrent;
  uint32_t drivesItself;

  double drift;  ///< For integers: no voltage moves by more in a tick without input.
  const ChunkModel* model;
};

template <typename Lane>
struct Lanes {
  Buffer<Lane> voltages;
  Buffer<Lane> initials;
  Buffer<Profile<Lane>> profiles;
};

/// A set of chunks.
struct ChunkList {
  Buffer<uint32_t> chunks;  ///< With room for all, and some to read ahead into.
  Buffer<uint8_t> isListed;
  size_t size = 0;

  static constexpr size_t kReadAhead = 8;

  explicit ChunkList(size_t count) : chunks(count + kReadAhead, 0), isListed(count, 0) {}

  /// Without a branch, as whether a chunk is new is hard to predict.
  void add(size_t count, auto&& chunkAt) {
    uint32_t* const first = chunks.data();
    uint32_t* end = first + size;
    uint8_t* const listed = isListed.data();
    for (size_t i = 0; i < count; ++i) {
      const uint32_t chunk = chunkAt(i);
      *end = chunk;
      end += 1 - listed[chunk];
      listed[chunk] = 1;
    }
    size = end - first;
  }
};

/// The lanes of a chunk that fired.
struct Firing {
  uint32_t chunk;
  uint32_t lanes;
};

/// The leading bits of a chunk's draws, for a few ticks.
using LeadingBits = std::array<PerLane<uint16_t>, kTicksPerLeadingCall>;

/// All that does not depend on the type of the lanes. Chunks count from the block's first.
struct Cells {
  NeuronRange range;
  double unit;
  Buffer<uint32_t> profileOfChunk;
  Buffer<double> currents;  ///< Empty if none outlasts its tick.

  /// Whether a voltage can change without input. If so, a chunk that was skipped has to catch up:
  /// it has run the ticks before the later of `sweptUntil` and its own `visitedUntil`.
  bool fades = false;
  Tick sweptUntil = 0;
  Buffer<Tick> visitedUntil;

  DrawKey drawKey{};
  const uint64_t* identities = nullptr;
  Buffer<LeadingBits> drawn;
  Buffer<Tick> drawnCall;  ///< Which call of the generator each of `drawn` holds, or -1.
  CoinOverride coins;

  /// Between ticks, the chunks that are awake: those with a neuron that may fire without input.
  ChunkList visits;
  Buffer<Firing> firings;
  Buffer<NeuronId> fired;

  size_t chunkCount() const { return profileOfChunk.size(); }
};

}  // namespace spk::sim
