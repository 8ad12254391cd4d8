#include "targets/sim/inbox.h"

#include <cstring>
#include <utility>

namespace spk::sim {
namespace {

constexpr size_t kCacheLine = 64;
constexpr size_t kCachedRingBytes = size_t{4} << 20;
constexpr size_t kMostRowsAhead = 24;
constexpr size_t kShortRow = 8;
constexpr uint16_t kUnmarked = 0;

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
size_t slotsToPrefetch(const Tables& tables, RowParts parts) {
  constexpr size_t kCachedSlots = 50'000;
  static_assert(kCachedSlots <= UINT16_MAX);
  constexpr size_t kSample = 1000;
  constexpr size_t kMost = 192;  // The processor finds the rest of a longer row by itself.
  if (tables.routes.size() < kCachedSlots) return 0;
  size_t slots = 0;
  size_t rows = 0;
  for (size_t i = 0; i < kSample; ++i) {
    const size_t sender = i * tables.senderCount() / kSample;
    slots += parts.ends[sender] - parts.begins[sender];
    rows += parts.ends[sender] != parts.begins[sender];
  }
  return std::clamp<size_t>(slots / std::max<size_t>(rows, 1), 1, kMost);
}

/// A miss takes about as long as delivering a few hundred weights.
size_t rowsAhead(size_t slots) {
  return slots == 0 ? 0 : std::clamp<size_t>(512 / slots, 4, kMostRowsAhead);
}

/// The number of steps depends only on the typical length, and so is predicted.
template <typename T>
[[gnu::always_inline]] inline void prefetch(const T* first, const T* end, size_t typical) {
  constexpr size_t kLine = kCacheLine / sizeof(T);
  const T* const last = std::min(end - 1, first + 2 * typical);
  __builtin_prefetch(first);
  for (size_t i = kLine; i < typical; i += kLine) __builtin_prefetch(first + i);
  __builtin_prefetch(last);
}

/// The ring as seen from one tick. A route is its sum's place in a ring that starts at the next.
template <typename Weight>
struct Ring {
  SumOf<Weight>* sums;
  const uint32_t* routes;
  const Weight* weights;
  uint32_t turn;
  uint32_t mask;

  SumOf<Weight>& sumAt(uint32_t route) const { return sums[(route + turn) & mask]; }

  /// The innermost loop of a busy network, for slots whose delays all fit. It is bound by the
  /// number of its instructions, so routes are turned in pairs.
  template <bool MayBeLong>
  [[gnu::always_inline]] void add(size_t slot, size_t end) const {
    constexpr size_t kLongRow = 16;
    const bool isLong = MayBeLong && end - slot >= kLongRow;
    for (; slot + 4 <= end; slot += 4) {
      addPair(slot, weights[slot], weights[slot + 1]);
      addPair(slot + 2, weights[slot + 2], weights[slot + 3]);
    }
    if (isLong) {
      // Adding a few zeros costs less than a mispredicted branch.
      const auto unlessDone = [&](size_t at) {
        return static_cast<Weight>(weights[at] * (at >= slot));
      };
      accumulate(sumAt(routes[end - 3]), unlessDone(end - 3));
      addPair(end - 2, unlessDone(end - 2), unlessDone(end - 1));
      return;
    }
    for (; slot < end; ++slot) accumulate(sumAt(routes[slot]), weights[slot]);
  }

  [[gnu::always_inline]] void addPair(size_t slot, Weight first, Weight second) const {
    constexpr uint64_t kBoth = 0x1'0000'0001;
    uint64_t places = 0;
    std::memcpy(&places, routes + slot, sizeof places);
    places = (places + turn * kBoth) & (mask * kBoth);
    accumulate(sums[static_cast<uint32_t>(places)], first);
    accumulate(sums[places >> 32], second);
  }
};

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
      longestDelay_(tables.figures.longestDelay),
      unit_(std::is_integral_v<Weight> ? tables.figures.unit : 1),
      slotsToPrefetch_(slotsToPrefetch(tables, parts)),
      rowsAhead_(rowsAhead(slotsToPrefetch_)),
      ring_(wiring.ring.data()),
      ringRows_(wiring.ringRows),
      ringIsLarge_(ringRows_ * tables.neuronCount() * sizeof(Sum) > kCachedRingBytes),
      senders_(tables.senderCount()),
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
  calendar_.turnTo(tick);
  payForSweeps(tick, restlessChunks);
  if (ringPays() && rowsAhead_ == 0 && !ringIsLarge_) {
    prepareRing(tick);
    return earn(sendCachedByRing(tick, senders));
  }
  const auto [rows, events] = findRows(senders);
  if (events == 0) return 0;
  earn(events);
  if (rowsAhead_ > 0) {
    for (const Row& row : rows.first(std::min(rows.size(), rowsAhead_))) prefetchRow(row);
  }
  if (ringPays()) {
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
  if (rows_.size() < needed) rows_.resize(2 * needed, {0, 1});
  const auto [begins, ends] = parts_;
  Row* row = rows_.data();
  uint64_t events = 0;
  for (const NeuronId sender : senders) {
    const uint32_t begin = begins[sender];
    const uint32_t end = ends[sender];
    *row = {begin, end, sender};
    row += begin != end;
    events += end - begin;
  }
  return {{rows_.data(), row}, events};
}

template <typename Weight>
inline void Inbox<Weight>::payForSweeps(Tick tick, size_t restlessChunks) {
  const Tick elapsed = std::min(tick - std::exchange(lastSend_, tick), 4 * ringRows_);
  const int64_t sweeps = elapsed * (chunks_ - 2 * static_cast<int64_t>(restlessChunks));
  credit_ = std::clamp<int64_t>(credit_ - sweeps, 0, 2 * commitment());
}

template <typename Weight>
inline uint64_t Inbox<Weight>::earn(uint64_t events) {
  constexpr int64_t kSavingPerEvent = 3;
  credit_ = std::min(credit_ + kSavingPerEvent * static_cast<int64_t>(events), 2 * commitment());
  return events;
}

template <typename Weight>
[[gnu::always_inline]] inline void Inbox<Weight>::prefetchRow(const Row& row) const {
  prefetch(routes_ + row.begin, routes_ + row.end, slotsToPrefetch_);
  prefetch(weights_ + row.begin, weights_ + row.end, slotsToPrefetch_);
}

template <typename Weight>
void Inbox<Weight>::sendByCalendar(std::span<const Row> rows) {
  const RouteCode code = code_;
  const uint32_t* const routes = routes_;
  const Weight* const weights = weights_;
  auto wheel = calendar_.wheel();
  const uint64_t routesInWheel = std::min(wheel.reach(), code.escape() - 1) << code.targetBits;
  const size_t ahead = rowsAhead_;
  const bool areShort = slotsToPrefetch_ < kShortRow;
  for (const Row& row : rows) {
    if (const Row& soon = (&row)[ahead]; areShort) {
      __builtin_prefetch(routes + soon.begin);
      __builtin_prefetch(routes + soon.end);
      __builtin_prefetch(weights + soon.end);
    } else {
      prefetchRow(soon);
    }
    for (size_t slot = row.begin, end = row.end; slot < end; ++slot) {
      // The inner loop makes no call, and so keeps its registers.
      while (slot < end && routes[slot] < routesInWheel &&
             wheel.tryAdd(code.delay(routes[slot]), {code.target(routes[slot]), weights[slot]})) {
        ++slot;
      }
      if (slot < end) [[unlikely]] {
        post(slot);
      }
    }
  }
}

template <typename Weight>
[[gnu::noinline]] void Inbox<Weight>::post(size_t slot) {
  const uint32_t route = routes_[slot];
  const Tick delay = code_.delay(route);
  calendar_.add(delay < code_.escape() ? delay : delays_[slot],
                {code_.target(route), weights_[slot]});
}

template <typename Weight>
void Inbox<Weight>::pour(Tick due) {
  calendar_.take(due, [row = ringRow(due)](std::span<const Arrival> arrivals) {
    for (const auto& [target, weight] : arrivals) accumulate(row[target], weight);
  });
}

/// Brings into the ring all that was sent earlier and falls due within it.
template <typename Weight>
inline void Inbox<Weight>::prepareRing(Tick tick) {
  if (knownRows_.empty()) {
    knownRows_.assign(senders_, {.mark = kUnmarked});
    for (Tick row = 1; row < ringRows_; ++row) zeroRow(row);
  }
  const Tick end = std::min(tick + ringRows_ + 1, kNever);
  for (Tick due = calendar_.next(); due < end; due = calendar_.next()) {
    pour(due);
    ringBusyThrough_ = std::max(ringBusyThrough_, due);
  }
}

template <typename Weight>
auto Inbox<Weight>::ringAt(Tick tick) const {
  const auto mask = static_cast<uint32_t>((ringRows_ << code_.targetBits) - 1);
  return Ring<Weight>{ring_, routes_, weights_,
                      static_cast<uint32_t>(tick + 1) << code_.targetBits & mask, mask};
}

/// With nothing to prefetch, the rows need no pass of their own. Returns the number of synapses.
template <typename Weight>
[[gnu::noinline]] uint64_t Inbox<Weight>::sendCachedByRing(Tick tick,
                                                           std::span<const NeuronId> senders) {
  const Ring<Weight> ring = ringAt(tick);
  const KnownRow* const known = knownRows_.data();
  uint64_t events = 0;
  uint32_t mark = 1;
  for (auto sender = senders.begin(); sender != senders.end(); ++sender) {
    // The inner loop makes no call, and so keeps its registers.
    for (; sender != senders.end() && known[*sender].mark != kUnmarked; ++sender) {
      const KnownRow& row = known[*sender];
      const size_t length = row.length;
      events += length;
      mark = std::max<uint32_t>(mark, row.mark);
      ring.template add<false>(row.begin, row.begin + length);
    }
    if (sender == senders.end()) break;
    const Row row{parts_.begins[*sender], parts_.ends[*sender], *sender};
    events += row.end - row.begin;
    mark = std::max(mark, sendWithCare(tick, row));
  }
  ringBusyThrough_ = std::max(ringBusyThrough_, tick + mark - 1);
  return events;
}

template <typename Weight>
[[gnu::noinline]] void Inbox<Weight>::sendByRing(Tick tick, std::span<const Row> rows) {
  const Ring<Weight> ring = ringAt(tick);
  uint32_t mark = 1;
  const auto lookAhead = [&](const Row* row) __attribute__((always_inline)) {
    prefetchRow(row[rowsAhead_]);
    if (!ringIsLarge_) return;
    const Row soon = row[rowsAhead_ / 4];
    for (size_t slot = soon.begin; slot < soon.end; ++slot) {
      __builtin_prefetch(&ring.sumAt(ring.routes[slot]), 0, 2);
    }
  };
  const Row* row = rows.data();
  const Row* const end = row + rows.size();
  for (; row != end && mark <= longestDelay_; ++row) {
    lookAhead(row);
    __builtin_prefetch(knownRows_.data() + row[rowsAhead_].sender);
    const uint32_t known = knownRows_[row->sender].mark;
    if (known != kUnmarked) ring.template add<true>(row->begin, row->end);
    mark = std::max(mark, known != kUnmarked ? known : sendWithCare(tick, *row));
  }
  // The network's longest delay has gone into the ring, so no row can fail to fit or reach further.
  for (; row != end; ++row) {
    lookAhead(row);
    ring.template add<true>(row->begin, row->end);
  }
  ringBusyThrough_ = std::max(ringBusyThrough_, tick + mark - 1);
}

/// For a row that may have delays too long for the ring. Returns the mark of the others.
template <typename Weight>
[[gnu::noinline]] uint32_t Inbox<Weight>::sendWithCare(Tick tick, Row row) {
  const Ring<Weight> ring = ringAt(tick);
  if (farSlots_.size() <= row.end - row.begin) farSlots_.resize(row.end - row.begin + 1);
  uint32_t* const far = farSlots_.data();
  const uint32_t targetMask = code_.target(UINT32_MAX);
  uint32_t last = 0;
  uint32_t posted = 0;
  // Which delays fit is hard to predict, so the others add a zero to the nearest row.
  for (size_t slot = row.begin, end = row.end; slot < end; ++slot) {
    const bool fits = ring.routes[slot] <= ring.mask;
    const uint32_t route = ring.routes[slot] & (targetMask | -uint32_t{fits});
    accumulate(ring.sumAt(route), static_cast<Weight>(ring.weights[slot] * fits));
    last = std::max(last, route);
    far[posted] = slot;
    posted += !fits;
  }
  for (const uint32_t slot : std::span(far, posted)) post(slot);
  const auto mark =
      static_cast<uint16_t>(1 + (posted < row.end - row.begin ? code_.delay(last) : 0));
  // Only rows that stay in the cache use their length, and those are short enough.
  if (posted == 0)
    knownRows_[row.sender] = {row.begin, static_cast<uint16_t>(row.end - row.begin), mark};
  return mark;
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
