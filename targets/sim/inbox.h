// Carries spikes along the synapses that end in one block.
//
// While spikes are many, each weight is added at once to a ring that has a row of sums for each of
// the next few ticks, and every neuron is swept. While they are few, or for longer delays, weights
// wait in a calendar, and only the chunks that they reach are visited. Weights move from the
// calendar to a row before any that was sent later is added there, which keeps the order of sums.
#pragma once

#include "runtime/engine/calendar.h"
#include "runtime/session/machine_state.h"
#include "targets/sim/cells.h"

namespace spk::sim {

/// What the inboxes of a machine share. Each touches only its own slots and columns.
template <typename Weight>
struct Wiring {
  const Weight* weights;
  Buffer<Weight> ownWeights;  ///< Replaces the image's, if any can change.
  Tick ringRows;              ///< A power of two.
  Buffer<SumOf<Weight>> ring;

  explicit Wiring(const Tables& tables);
};

/// For each sender, the slots of its row that end in a block.
struct RowParts {
  const uint32_t* begins;
  const uint32_t* ends;
};

/// How far ahead a calendar for these synapses should reach.
inline Tick calendarReach(const Tables& tables) {
  return std::min<Tick>(tables.figures.longestDelay, 4095);
}

template <typename Weight>
class Inbox {
 public:
  using Sum = SumOf<Weight>;

  Inbox(const Tables& tables, Wiring<Weight>& wiring, NeuronRange range, RowParts parts);

  void clear();
  /// Returns the number of synapses that the spikes cross.
  uint64_t send(Tick tick, std::span<const NeuronId> senders, size_t restlessChunks);

  /// Starts to fetch what sending these will need first. GCC would drop a call that does no more.
  [[gnu::always_inline]] void expect(std::span<const NeuronId> senders) const {
    if (rowsAhead_ == 0) return;
    for (const NeuronId sender : senders) __builtin_prefetch(parts_.ends + sender);
  }

  /// Whether the tick's arrivals may be anywhere in the block.
  bool needsSweep(Tick tick) const { return tick <= ringBusyThrough_; }
  /// When there is no need for a sweep: the tick of the next arrival.
  Tick nextArrival() const { return calendar_.next(); }

  // Each returns the sums that arrive at a tick, from the block's first neuron on. The caller
  // zeroes them.
  Sum* collectForSweep(Tick tick) {
    calendar_.turnTo(tick);
    if (calendar_.has(tick)) pour(tick);
    return ringRow(tick) + range_.first;
  }
  Sum* collectForVisits(Tick tick, ChunkList& reached);
  /// When there is no need for a sweep: calls `take(arrivals)` if the tick has any.
  void collect(Tick tick, auto&& take) {
    calendar_.turnTo(tick);
    calendar_.take(tick, take);
  }

  /// Adds all that is in flight, in the order of summation.
  void list(Tick now, InFlight& inFlight) const;
  /// Fills an empty inbox with what ends in its block, and has the block run each of those ticks.
  void load(Tick now, const InFlight& inFlight);

 private:
  using Arrival = sim::Arrival<Sum>;
  struct Row {
    uint32_t begin;
    uint32_t end;
    NeuronId sender;
  };
  /// A row that was seen to fit the ring.
  struct KnownRow {
    uint32_t begin;
    uint16_t length;
    uint16_t mark;  ///< 1 more than its longest delay.
  };
  struct Fanout {
    std::span<const Row> rows;
    uint64_t events;
  };

  Fanout findRows(std::span<const NeuronId> senders);
  /// Using the ring commits the block to a sweep for each of its rows, so it must have earned that.
  int64_t commitment() const { return ringRows_ * chunks_; }
  bool ringPays() const { return credit_ >= commitment(); }
  void payForSweeps(Tick tick, size_t restlessChunks);
  uint64_t earn(uint64_t events);
  void post(size_t slot);
  void prefetchRow(const Row& row) const;
  void sendByCalendar(std::span<const Row> rows);
  void prepareRing(Tick tick);
  void sendByRing(Tick tick, std::span<const Row> rows);
  uint64_t sendCachedByRing(Tick tick, std::span<const NeuronId> senders);
  uint32_t sendWithCare(Tick tick, Row row);
  auto ringAt(Tick tick) const;
  void pour(Tick due);
  Sum* ringRow(Tick tick) const { return ring_ + ((tick & (ringRows_ - 1)) << code_.targetBits); }
  void zeroRow(Tick tick) { std::fill_n(ringRow(tick) + range_.first, chunks_ * kChunk, 0); }

  NeuronRange range_;
  Tick chunks_;
  RowParts parts_;
  RouteCode code_;
  const uint32_t* routes_;
  const Weight* weights_;
  const Tick* delays_;
  Tick longestDelay_;
  double unit_;
  size_t slotsToPrefetch_;
  size_t rowsAhead_;  ///< How early a row is prefetched.

  Sum* ring_;
  Tick ringRows_;
  bool ringIsLarge_;           ///< Too large to count on the cache.
  Tick ringBusyThrough_ = -1;  ///< The last tick for which the ring holds an arrival.
  /// By sender. Until the ring is needed this is empty, and only row 0 is zeroed or takes memory.
  Buffer<KnownRow> knownRows_;
  size_t senders_;
  Calendar<Arrival> calendar_;

  Tick lastSend_ = 0;
  int64_t credit_ = 0;         ///< What sweeping would have saved of late, in updates of a chunk.
  Buffer<Row> rows_;           ///< Of the spikes being sent, and then some to read ahead into.
  Buffer<uint32_t> farSlots_;  ///< Of the row being sent: those that do not fit the ring.
  std::vector<NeuronId> sortedSenders_;
};

}  // namespace spk::sim
