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

/// How much of the model a chunk needs. Each has its own loop.
enum class Dynamics : uint8_t {
  Memoryless,  ///< Whole voltages that every tick leaves at 0.
  Plain,       ///< No draws, no subtraction and no currents.
  General,
};

/// A ChunkModel in the type of the lanes. Integers count in `Cells::unit`.
template <typename Lane>
struct alignas(64) Profile {
  PerLane<Lane> threshold;
  PerLane<Lane> bias;
  PerLane<Lane> reset;
  PerLane<Lane> keep;             ///< For integers a mask: all ones or zero.
  PerLane<uint16_t> leadingOdds;  ///< No draw is above those of a lane that is certain.
  /// A passive neuron needs no more of a tick while its voltage plus the limit is from 0 to this.
  PerLane<uint32_t> calm;

  // A bit for each lane that…
  uint32_t draws;
  uint32_t subtracts;
  uint32_t hasCurrent;
  uint32_t drivesItself;
  uint32_t remembers;
  uint32_t isPassive;  ///< It is whole, and acts only on the tick of an arrival.

  double drift;  ///< For integers: no voltage moves by more in a tick without input.
  const ChunkModel* model;

  bool isPlain() const { return (draws | subtracts | hasCurrent) == 0; }
  Dynamics dynamics() const {
    return remembers == 0 ? Dynamics::Memoryless : isPlain() ? Dynamics::Plain : Dynamics::General;
  }
};

/// Consecutive chunks with the same dynamics, whose profiles are the same or consecutive too.
struct Stretch {
  uint32_t end;
  uint32_t firstProfile;
  uint32_t profileStep;  ///< 0 or 1.
  Dynamics dynamics;
};

template <typename Sum>
struct Arrival {
  uint32_t target;
  Sum weight;
};

/// Wraps, should a forged image understate its sums.
template <typename Sum>
void accumulate(Sum& sum, std::type_identity_t<Sum> weight) {
  if constexpr (std::is_integral_v<Sum>) {
    sum = static_cast<Sum>(static_cast<uint32_t>(sum) + static_cast<uint32_t>(weight));
  } else {
    sum += weight;
  }
}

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

/// A chunk's draws for a few ticks.
struct Tosses {
  Tick call = -1;                                   ///< Which call of the generator they come from.
  std::array<uint32_t, kTicksPerLeadingCall> lost;  ///< The lanes that do not fire.
};

/// All that does not depend on the type of the lanes. Chunks count from the block's first.
struct Cells {
  NeuronRange range;
  double unit;
  Buffer<uint32_t> profileOfChunk;
  std::vector<Stretch> stretches;
  bool allPlain = false;
  Buffer<double> currents;  ///< Empty if none outlasts its tick.

  /// Whether a voltage can change without input. If so, a chunk that was skipped has to catch up:
  /// it has run the ticks before the later of `sweptUntil` and its own `visitedUntil`.
  bool fades = false;
  Tick sweptUntil = 0;
  Buffer<Tick> visitedUntil;

  RoundKeys roundKeys{};
  const uint64_t* identities = nullptr;
  Buffer<std::array<Tosses, 2>> tosses;  ///< Of an even call of the generator, and of an odd one.
  CoinOverride coins;

  /// Between ticks, the chunks that are awake: those with a neuron that may fire without input.
  ChunkList visits;
  Buffer<uint32_t> above;    ///< In a sweep, each chunk's lanes that are above their threshold.
  Buffer<uint32_t> active;   ///< The chunks that have some.
  Buffer<uint32_t> stirred;  ///< Passive neurons that an arrival may have changed further.
  Buffer<NeuronId> fired;

  size_t chunkCount() const { return profileOfChunk.size(); }
};

}  // namespace spk::sim
