#include "targets/sim/step.h"

// A processor without SSE4 gets the portable code.
#define HWY_DISABLED_TARGETS HWY_SSSE3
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

/// The spikes of a tick, gathered with no branch that depends on them.
class Spikes {
 public:
  explicit Spikes(Cells& cells) : end_(cells.firings.data()) {}

  HWY_INLINE void add(uint32_t chunk, uint32_t lanes) {
    end_->chunk = chunk;
    end_->lanes = lanes;
    end_ += lanes != 0;
  }

  /// Fills `Cells::fired`, and returns how many there are.
  HWY_INLINE uint32_t list(Cells& cells) const {
    auto* const fired = reinterpret_cast<uint32_t*>(cells.fired.data());
    const uint32_t first = cells.range.first;
    size_t count = 0;
    for (const auto [chunk, lanes] : std::span(cells.firings.data(), end_)) {
      listLanes(first + chunk * kChunk, lanes, fired + count);
      count += hwy::PopCount(lanes);
    }
    return count;
  }

 private:
  Firing* end_;
};

template <typename Lane>
HWY_INLINE bool passesLimit(hn::Vec<Tag<Lane>> peak) {
  const Tag<Lane> d;
  return !hn::AllFalse(d, peak > hn::Set(d, kVoltageLimit<Lane>));
}

template <typename Lane, typename Sum>
Outcome sweep(Cells& cells, Lanes<Lane>& lanes, Sum* arrivals, Tick tick) {
  const Chunks chunks(cells, lanes);
  auto peak = hn::Zero(Tag<Lane>());
  Spikes spikes(cells);
  for (uint32_t chunk = 0, count = cells.chunkCount(); chunk < count; ++chunk) {
    spikes.add(chunk, chunks[chunk].step(cells, arrivals, tick, peak));
  }
  cells.sweptUntil = tick + 1;
  return {spikes.list(cells), passesLimit<Lane>(peak)};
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
  Spikes spikes(cells);
  Tick* const visitedUntil = cells.fades ? cells.visitedUntil.data() : nullptr;
  filter(cells.visits, [&](uint32_t index, uint32_t soon) HWY_ATTR {
    __builtin_prefetch(chunks.voltages + size_t{soon} * kChunk);
    const Chunk<Lane> chunk = chunks[index];
    spikes.add(index, chunk.step(cells, arrivals, tick, peak));
    if (visitedUntil) visitedUntil[index] = tick + 1;
    return chunk.isAwake(cells);
  });
  return {spikes.list(cells), passesLimit<Lane>(peak)};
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
  Routines<Lane> routines{{}, {}, dropSleepers<Lane>, catchUp<Lane>};
  ((std::get<Step<Lane, Sums>>(routines.sweep) = sweep<Lane, Sums>), ...);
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
