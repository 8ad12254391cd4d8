#include "targets/sim/step.h"

// A processor without SSE4 gets the portable code. Vectors of unknown length cannot form arrays.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "targets/sim/step.cpp"
#include <hwy/foreach_target.h>  // Includes this file again for each instruction set.

#include "targets/sim/chunk-inl.h"

HWY_BEFORE_NAMESPACE();
namespace spk::sim::HWY_NAMESPACE {
namespace {

/// Holds the arrays' addresses in registers: a vector store could otherwise be taken to change
/// them.
template <typename Lane>
struct Chunks {
  const Profile<Lane>* profiles;
  const uint32_t* profileOfChunk;
  Lane* voltages;

  Chunks(const Cells& cells, Lanes<Lane>& lanes)
      : profiles(lanes.profiles.data()),
        profileOfChunk(cells.profileOfChunk.data()),
        voltages(lanes.voltages.data()) {}

  Chunk<Lane> operator[](size_t index) const {
    return {profiles[profileOfChunk[index]], voltages, index};
  }
};

HWY_INLINE uint32_t* firedOf(Cells& cells) {
  return reinterpret_cast<uint32_t*>(cells.fired.data());
}

/// Fills `Cells::fired` with `firesIn(chunk)` of the active chunks, and returns how many there are.
HWY_INLINE uint32_t listSpikes(Cells& cells, const uint32_t* activeEnd, auto&& firesIn) {
  const uint32_t first = cells.range.first;
  uint32_t* end = firedOf(cells);
  for (const uint32_t* chunk = cells.active.data(); chunk != activeEnd; ++chunk) {
    end = listLanes(first + *chunk * kChunk, firesIn(*chunk), end);
  }
  return end - firedOf(cells);
}

template <typename Lane>
HWY_INLINE bool passesLimit(hn::Vec<Tag<Lane>> peak) {
  const Tag<Lane> d;
  return !hn::AllFalse(d, peak > hn::Set(d, kVoltageLimit<Lane>));
}

/// Makes the next ticks' draws, a share at each tick. Nothing waits for them, so the processor can
/// work on them while it would stall.
template <typename Lane>
HWY_INLINE void tossAhead(Cells& cells, const Chunks<Lane>& chunks, uint64_t tick) {
  for (size_t chunk = tick % kTicksPerLeadingCall; chunk < cells.tosses.size();
       chunk += kTicksPerLeadingCall) {
    const Profile<Lane>& profile = chunks.profiles[chunks.profileOfChunk[chunk]];
    if (profile.draws == 0) continue;
    toss(cells, *profile.model, profile.leadingOdds, profile.draws, chunk,
         static_cast<Tick>(tick / kTicksPerLeadingCall + 1));
  }
}

/// In a small block a tick is one chain of dependent steps, and its length counts for more than the
/// work that further passes would save.
template <typename Lane, typename Sum>
HWY_FLATTEN Outcome sweepAtOnce(Cells& cells, Lanes<Lane>& lanes, Sum* arrivals, Tick tick) {
  const Chunks chunks(cells, lanes);
  auto peak = hn::Zero(Tag<Lane>());
  const uint32_t first = cells.range.first;
  uint32_t* end = firedOf(cells);
  const auto step = [&](uint32_t chunk) HWY_ATTR -> uint64_t {
    return chunks[chunk].stepAtOnce(cells, arrivals, tick, peak);
  };
  for (uint32_t chunk = 0, count = cells.chunkCount(); chunk < count; chunk += 2) {
    uint64_t firing = step(chunk);
    if (chunk + 1 < count) firing |= step(chunk + 1) << kChunk;
    end = listLanes(first + chunk * kChunk, firing, end);
  }
  cells.sweptUntil = tick + 1;
  const Outcome outcome{static_cast<uint32_t>(end - firedOf(cells)), passesLimit<Lane>(peak)};
  tossAhead(cells, chunks, tick);
  return outcome;
}

/// Charges every chunk with no branch that depends on it, and then fires the few that may.
template <typename Lane, typename Sum>
HWY_FLATTEN Outcome sweep(Cells& cells, Lanes<Lane>& lanes, Sum* arrivals, Tick tick) {
  const Chunks chunks(cells, lanes);
  uint32_t* const above = cells.above.data();
  auto peak = hn::Zero(Tag<Lane>());
  size_t chunk = 0;
  for (const Stretch stretch : cells.stretches) {
    const auto charge = [&]<Dynamics Kind>() HWY_ATTR {
      const Profile<Lane>* profile = chunks.profiles + stretch.firstProfile;
      HWY_UNROLL(2)
      for (; chunk < stretch.end; ++chunk, profile += stretch.profileStep) {
        above[chunk] = Chunk<Lane>(*profile, chunks.voltages, chunk)
                           .template charge<Kind>(cells, arrivals, peak);
      }
    };
    if (stretch.dynamics == Dynamics::Plain) {
      charge.template operator()<Dynamics::Plain>();
    } else if (std::is_integral_v<Lane> && stretch.dynamics == Dynamics::Memoryless) {
      charge.template operator()<Dynamics::Memoryless>();
    } else {
      charge.template operator()<Dynamics::General>();
    }
  }
  cells.sweptUntil = tick + 1;

  const uint32_t* const active = listNonzero({above, chunk}, cells.active.data());
  const uint32_t fired =
      cells.allPlain ? listSpikes(cells, active, [&](uint32_t index) { return above[index]; })
                     : listSpikes(cells, active, [&](uint32_t index) HWY_ATTR {
                         return chunks[index].fire(cells, above[index], tick, peak);
                       });
  return {fired, passesLimit<Lane>(peak)};
}

/// Calls `staysListed(chunk, one that comes soon)` for each of the list, and keeps those it says.
HWY_INLINE void filter(ChunkList& list, auto&& staysListed) {
  uint32_t* const chunks = list.chunks.data();
  uint8_t* const isListed = list.isListed.data();
  size_t kept = 0;
  for (size_t i = 0, size = list.size; i < size; ++i) {
    const uint32_t chunk = chunks[i];
    const bool stays = staysListed(chunk, chunks[i + ChunkList::kReadAhead]);
    isListed[chunk] = stays;
    chunks[kept] = chunk;
    kept += stays;
  }
  list.size = kept;
}

template <typename Lane>
void dropSleepers(Cells& cells, Lanes<Lane>& lanes) {
  const Chunks chunks(cells, lanes);
  filter(cells.visits,
         [&](uint32_t chunk, uint32_t /*soon*/) HWY_ATTR { return chunks[chunk].isAwake(cells); });
}

template <typename Lane, typename Sum>
HWY_FLATTEN Outcome visit(Cells& cells, Lanes<Lane>& lanes, Sum* arrivals, Tick tick) {
  const Chunks chunks(cells, lanes);
  auto peak = hn::Zero(Tag<Lane>());
  uint32_t* const fired = cells.above.data();
  uint32_t* active = cells.active.data();
  Tick* const visitedUntil = cells.fades ? cells.visitedUntil.data() : nullptr;
  filter(cells.visits, [&](uint32_t index, uint32_t soon) HWY_ATTR {
    __builtin_prefetch(chunks.voltages + size_t{soon} * kChunk);
    const Chunk<Lane> chunk = chunks[index];
    const uint32_t firing = fired[index] = chunk.step(cells, arrivals, tick, peak);
    *active = index;
    active += firing != 0;
    if (visitedUntil) visitedUntil[index] = tick + 1;
    return chunk.isAwake(cells);
  });
  return {listSpikes(cells, active, [&](uint32_t index) { return fired[index]; }),
          passesLimit<Lane>(peak)};
}

template <typename Lane>
bool catchUp(Cells& cells, Lanes<Lane>& lanes, std::span<const uint32_t> late, Tick now) {
  const Chunks chunks(cells, lanes);
  for (const uint32_t chunk : late) {
    const Tick missed = now - std::max(cells.sweptUntil, cells.visitedUntil[chunk]);
    if (missed > 0 && !chunks[chunk].idle(cells, missed)) return false;
    cells.visitedUntil[chunk] = now;
  }
  return true;
}

/// `Sums` are those that the lanes can hold.
template <typename Lane, typename... Sums>
Routines<Lane> routinesFor() {
  Routines<Lane> routines{{}, {}, {}, dropSleepers<Lane>, catchUp<Lane>};
  ((std::get<Step<Lane, Sums>>(routines.sweep) = sweep<Lane, Sums>), ...);
  ((std::get<Step<Lane, Sums>>(routines.sweepAtOnce) = sweepAtOnce<Lane, Sums>), ...);
  ((std::get<Step<Lane, Sums>>(routines.visit) = visit<Lane, Sums>), ...);
  return routines;
}

const AllRoutines* allRoutines() {
  static const AllRoutines routines = {routinesFor<int16_t, int16_t>(),
                                       routinesFor<int32_t, int16_t, int32_t>(),
                                       routinesFor<double, int16_t, int32_t, double>()};
  return &routines;
}

}  // namespace
}  // namespace spk::sim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spk::sim {

HWY_EXPORT(allRoutines);

const AllRoutines& bestRoutines() { return *HWY_DYNAMIC_DISPATCH(allRoutines)(); }

}  // namespace spk::sim
#endif
