#include "targets/sim/inbox.h"

#include <utility>

namespace spk::sim {
namespace {

constexpr size_t kCacheLine = 64;
constexpr size_t kCachedRingBytes = size_t{4} << 20;
constexpr size_t kMostRowsAhead = 24;

/// Enough rows for the common delays, unless they would outweigh the network.
Tick ringRowsFor(const Tables& tables, size_t sumBytes) {
  constexpr size_t kAlwaysAffordable = size_t{32} << 20;
  constexpr Tick kMostRows = 2048;
  const RouteCode code = tables.code();
  const size_t budget = std::max(kAlwaysAffordable, tables.weightBytes.size() * 2);
  const auto affordable = static_cast<Tick>(budget / (sumBytes << code.targetBits));
  const Tick rows =
      std::min({tables.figures.commonDelay, affordable, code.escape() / 2, kMostRows});
  return static_cast<Tick>(std::bit_floor<uint64_t>(std::max<Tick>(rows, 1)));
}

/// The length of a typical row in the block, or 0 if all rows will stay in the cache.
size_t slotsToPrefetch(const Tables& tables, NeuronRange range) {
  constexpr size_t kCachedSlots = 50'000;
  constexpr double kMost = 192;  // The processor finds the rest of a longer row by itself.
  if (tables.routes.size() < kCachedSlots) return 0;
  const auto neurons = static_cast<double>(tables.neuronCount());
  const double mean = static_cast<double>(tables.routes.size()) / neurons * range.size() / neurons;
  return static_cast<size_t>(std::clamp(mean, 1.0, kMost));
}

/// A miss takes about as long as delivering a few hundred weights.
size_t rowsAhead(size_t slots) {
  return slots == 0 ? 0 : std::clamp<size_t>(512 / slots, 4, kMostRowsAhead);
}

template <typename T>
[[gnu::always_inline]] inline void prefetch(const T* first, size_t count) {
  for (size_t i = 0; i < count; i += kCacheLine / sizeof(T)) __builtin_prefetch(first + i);
  __builtin_prefetch(first + count);
}

/// Wraps, should a forged image understate its sums.
template <typename Sum>
void accumulate(Sum& sum, Sum weight) {
  if constexpr (std::is_integral_v<Sum>) {
    sum = static_cast<Sum>(static_cast<uint32_t>(sum) + static_cast<uint32_t>(weight));
  } else {
    sum += weight;
  }
}

}  // namespace

template <typename Weight>
Wiring<Weight>::Wiring(const Tables& tables)
    : weights(tables.weights<Weight>()),
      ringRows(ringRowsFor(tables, sizeof(SumOf<Weight>))),
      ring(ringRows << tables.code().targetBits) {}

template <typename Weight>
Inbox<Weight>::Inbox(const Tables& tables, Wiring<Weight>& wiring, NeuronRange range,
                     RowParts parts)
    : range_(range),
      chunks_(static_cast<Tick>(chunksFor(range.size()))),
      parts_(parts),
      code_(tables.code()),
      routes_(tables.routes.data()),
      weights_(wiring.weights),
      delays_(tables.delays.data()),
      unit_(std::is_integral_v<Weight> ? tables.figures.unit : 1),
      slotsToPrefetch_(slotsToPrefetch(tables, range)),
      rowsAhead_(rowsAhead(slotsToPrefetch_)),
      ring_(wiring.ring.data()),
      ringRows_(wiring.ringRows),
      ringIsLarge_(ringRows_ * tables.neuronCount() * sizeof(Sum) > kCachedRingBytes),
      calendar_(std::max(ringRows_, calendarReach(tables))) {
  zeroRow(0);
}

template <typename Weight>
void Inbox<Weight>::clear() {
  for (Tick tick = lastSend_ + 1; tick <= ringBusyThrough_; ++tick) zeroRow(tick);
  ringBusyThrough_ = -1;
  calendar_.clear();
  lastSend_ = 0;
  credit_ = 0;
}

template <typename Weight>
uint64_t Inbox<Weight>::send(Tick tick, std::span<const NeuronId> senders, size_t restlessChunks) {
  if (std::is_floating_point_v<Sum> && !std::is_sorted(senders.begin(), senders.end())) {
    sortedSenders_.assign(senders.begin(), senders.end());
    std::sort(sortedSenders_.begin(), sortedSenders_.end());
    senders = sortedSenders_;
  }
  const auto [rows, events] = findRows(senders);
  if (events == 0) return 0;
  for (const Row& row : rows.first(std::min(rows.size(), rowsAhead_))) prefetchRow(row);
  calendar_.turnTo(tick);
  if (ringPays(tick, events, restlessChunks)) {
    prepareRing(tick);
    sendByRing(tick, rows);
  } else {
    sendByCalendar(rows);
  }
  return events;
}

/// A pass of its own, so that the cache misses overlap.
template <typename Weight>
inline auto Inbox<Weight>::findRows(std::span<const NeuronId> senders) -> Fanout {
  const size_t needed = senders.size() + kMostRowsAhead;
  if (rows_.size() < needed) rows_.resize(2 * needed, {});
  const auto [begins, ends] = parts_;
  Row* row = rows_.data();
  uint64_t events = 0;
  for (const NeuronId sender : senders) {
    const uint32_t begin = begins[sender];
    const uint32_t end = ends[sender];
    *row = {begin, end};
    row += begin != end;
    events += end - begin;
  }
  return {{rows_.data(), row}, events};
}

/// Using the ring commits the block to a sweep for each of its rows, so it must have earned that.
template <typename Weight>
inline bool Inbox<Weight>::ringPays(Tick tick, uint64_t events, size_t restlessChunks) {
  constexpr int64_t kSavingPerEvent = 2;
  const int64_t commitment = ringRows_ * chunks_;
  const Tick elapsed = std::min(tick - std::exchange(lastSend_, tick), 4 * ringRows_);
  const int64_t sweeps = elapsed * (chunks_ - 2 * static_cast<int64_t>(restlessChunks));
  credit_ = std::max<int64_t>(credit_ - sweeps, 0) + kSavingPerEvent * static_cast<int64_t>(events);
  credit_ = std::min(credit_, 2 * commitment);
  return credit_ >= commitment;
}

template <typename Weight>
[[gnu::always_inline]] inline void Inbox<Weight>::prefetchRow(const Row& row) const {
  prefetch(routes_ + row.begin, slotsToPrefetch_);
  prefetch(weights_ + row.begin, slotsToPrefetch_);
}

template <typename Weight>
[[gnu::always_inline]] inline void Inbox<Weight>::post(uint32_t route, size_t slot) {
  const Tick delay = code_.delay(route);
  calendar_.add(delay < code_.escape() ? delay : delays_[slot],
                {code_.target(route), weights_[slot]});
}

template <typename Weight>
void Inbox<Weight>::sendByCalendar(std::span<const Row> rows) {
  for (const Row& row : rows) {
    if (rowsAhead_ > 0) prefetchRow((&row)[rowsAhead_]);
    for (size_t slot = row.begin, end = row.end; slot < end; ++slot) post(routes_[slot], slot);
  }
}

template <typename Weight>
inline void Inbox<Weight>::pour(Tick due) {
  calendar_.take(due, [row = ringRow(due)](std::span<const Arrival> arrivals) {
    for (const auto& [target, weight] : arrivals) accumulate(row[target], weight);
  });
}

/// Brings into the ring all that was sent earlier and falls due within it.
template <typename Weight>
inline void Inbox<Weight>::prepareRing(Tick tick) {
  if (!std::exchange(ringIsZeroed_, true)) {
    for (Tick row = 1; row < ringRows_; ++row) zeroRow(row);
  }
  const Tick end = std::min(tick + ringRows_ + 1, kNever);
  for (Tick due = calendar_.next(); due < end; due = calendar_.next()) {
    pour(due);
    ringBusyThrough_ = std::max(ringBusyThrough_, due);
  }
}

/// The innermost loop of a busy network. A route is its sum's place in a ring that starts at the
/// next tick, so one comparison finds both a delay too long for the ring and a new last arrival.
template <typename Weight>
[[gnu::noinline]] void Inbox<Weight>::sendByRing(Tick tick, std::span<const Row> rows) {
  const auto mask = static_cast<uint32_t>((ringRows_ << code_.targetBits) - 1);
  const auto turn = static_cast<uint32_t>(tick + 1) << code_.targetBits;
  const uint32_t* const routes = routes_;
  const Weight* const weights = weights_;
  Sum* const ring = ring_;
  uint32_t busyPlaces = std::max<Tick>(ringBusyThrough_ - tick, 0) << code_.targetBits;
  for (const Row& row : rows) {
    if (rowsAhead_ > 0) prefetchRow((&row)[rowsAhead_]);
    if (ringIsLarge_) {
      const Row soon = (&row)[rowsAhead_ / 4];
      for (size_t slot = soon.begin; slot < soon.end; ++slot) {
        __builtin_prefetch(&ring[(routes[slot] + turn) & mask], 0, 2);
      }
    }
    for (size_t slot = row.begin, end = row.end; slot < end; ++slot) {
      const uint32_t route = routes[slot];
      if (route < busyPlaces) [[likely]] {
        accumulate<Sum>(ring[(route + turn) & mask], weights[slot]);
      } else {
        busyPlaces = std::max(busyPlaces, sendPastBusyRows(tick, slot));
      }
    }
  }
}

/// Returns how many places of the ring the synapse makes busy.
template <typename Weight>
[[gnu::noinline]] uint32_t Inbox<Weight>::sendPastBusyRows(Tick tick, size_t slot) {
  const uint32_t route = routes_[slot];
  const Tick delay = code_.delay(route);
  if (delay > ringRows_) {
    post(route, slot);
    return 0;
  }
  ringBusyThrough_ = tick + delay;
  accumulate<Sum>(ringRow(ringBusyThrough_)[code_.target(route)], weights_[slot]);
  return delay << code_.targetBits;
}

template <typename Weight>
auto Inbox<Weight>::collectForSweep(Tick tick) -> Sum* {
  calendar_.turnTo(tick);
  pour(tick);
  return ringRow(tick) + range_.first;
}

template <typename Weight>
auto Inbox<Weight>::collectForVisits(Tick tick, ChunkList& reached) -> Sum* {
  calendar_.turnTo(tick);
  // The ring is empty, so any row will do, and using the same one keeps it in the cache.
  calendar_.take(tick, [&, row = ring_, first = range_.first](std::span<const Arrival> arrivals) {
    reached.add(arrivals.size(), [=](size_t i) {
      const auto [target, weight] = arrivals[i];
      accumulate(row[target], weight);
      return (target - first) / kChunk;
    });
  });
  return ring_ + range_.first;
}

template <typename Weight>
void Inbox<Weight>::list(Tick now, InFlight& inFlight) const {
  for (Tick tick = now; tick <= ringBusyThrough_; ++tick) {
    Due& due = inFlight[tick];
    const Sum* const row = ringRow(tick);
    for (uint32_t target = range_.first; target < range_.end; ++target) {
      if (row[target] != 0) due.add(NeuronId{target}, row[target] * unit_);
    }
  }
  Calendar(calendar_).drain([&](Tick tick, std::span<const Arrival> arrivals) {
    Due& due = inFlight[tick];
    for (const auto& [target, weight] : arrivals) due.add(NeuronId{target}, weight * unit_);
  });
}

template <typename Weight>
void Inbox<Weight>::load(Tick now, const InFlight& inFlight) {
  calendar_.turnTo(now);
  for (const auto& [tick, due] : inFlight) {
    calendar_.add(tick - now, {range_.first, 0});
    for (size_t i = 0; i < due.targets.size(); ++i) {
      if (!range_.contains(due.targets[i])) continue;
      calendar_.add(tick - now, {due.targets[i], static_cast<Sum>(due.weights[i] / unit_)});
    }
  }
}

template struct Wiring<int8_t>;
template struct Wiring<int16_t>;
template struct Wiring<int32_t>;
template struct Wiring<double>;
template class Inbox<int8_t>;
template class Inbox<int16_t>;
template class Inbox<int32_t>;
template class Inbox<double>;

}  // namespace spk::sim
