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

  /// Whether the tick's arrivals may be anywhere in the block.
  bool needsSweep(Tick tick) const { return tick <= ringBusyThrough_; }
  /// When there is no need for a sweep: the tick of the next arrival.
  Tick nextArrival() const { return calendar_.next(); }

  // Each returns the sums that arrive at a tick, from the block's first neuron on. The caller
  // zeroes them.
  Sum* collectForSweep(Tick tick);
  Sum* collectForVisits(Tick tick, ChunkList& reached);

  /// Adds all that is in flight, in the order of summation.
  void list(Tick now, InFlight& inFlight) const;
  /// Fills an empty inbox with what ends in its block, and has the block run each of those ticks.
  void load(Tick now, const InFlight& inFlight);

 private:
  struct Arrival {
    uint32_t target;
    Sum weight;
  };
  struct Row {
    uint32_t begin;
    uint32_t end;
  };
  struct Fanout {
    std::span<const Row> rows;
    uint64_t events;
  };

  Fanout findRows(std::span<const NeuronId> senders);
  bool ringPays(Tick tick, uint64_t events, size_t restlessChunks);
  void prefetchRow(const Row& row) const;
  void post(uint32_t route, size_t slot);
  void sendByCalendar(std::span<const Row> rows);
  void prepareRing(Tick tick);
  void sendByRing(Tick tick, std::span<const Row> rows);
  uint32_t sendPastBusyRows(Tick tick, size_t slot);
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
  double unit_;
  size_t slotsToPrefetch_;
  size_t rowsAhead_;  ///< How early a row is prefetched.

  Sum* ring_;
  Tick ringRows_;
  bool ringIsLarge_;           ///< Too large to count on the cache.
  bool ringIsZeroed_ = false;  ///< Until it is needed, only row 0 is, and the rest takes no memory.
  Tick ringBusyThrough_ = -1;  ///< The last tick for which the ring holds an arrival.
  Calendar<Arrival> calendar_;

  Tick lastSend_ = 0;
  int64_t credit_ = 0;  ///< What sweeping would have saved of late, in updates of a chunk.
  Buffer<Row> rows_;    ///< Of the spikes being sent, and then some to read ahead into.
  std::vector<NeuronId> sortedSenders_;
};

}  // namespace spk::sim
