// Things that fall due at later ticks.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <vector>

#include "runtime/network/ids.h"
#include "runtime/support/buffer.h"

namespace spk {

/// A priority queue for keys that never fall below one already taken (Ahuja et al., 1990). Items
/// with equal keys come out in the order in which they went in.
template <typename Item>
class RadixHeap {
 public:
  bool empty() const { return occupied_ == 0; }
  Tick least() const { return buckets_[std::countr_zero(occupied_)].least; }

  void add(Tick key, Item item) {
    const int index = std::bit_width(static_cast<uint64_t>(key ^ base_));
    Bucket& bucket = buckets_[index];
    bucket.least = bucket.entries.empty() ? key : std::min(bucket.least, key);
    bucket.entries.push_back({key, item});
    occupied_ |= uint64_t{1} << index;
  }

  /// Removes the items that have the least key, calling `take(item)` for each.
  void takeLeast(auto&& take) {
    Bucket& bucket = buckets_[std::countr_zero(occupied_)];
    occupied_ &= occupied_ - 1;
    base_ = bucket.least;
    for (const auto& [key, item] : bucket.entries) key == base_ ? take(item) : add(key, item);
    bucket.entries.clear();
  }

  void clear() {
    for (; !empty(); occupied_ &= occupied_ - 1) {
      buckets_[std::countr_zero(occupied_)].entries.clear();
    }
    base_ = 0;
  }

 private:
  struct Bucket {
    Tick least = 0;
    std::vector<std::pair<Tick, Item>> entries;
  };
  std::array<Bucket, 64> buckets_;  ///< By the highest bit in which a key differs from `base_`.
  uint64_t occupied_ = 0;
  Tick base_ = 0;
};

/// A wheel with a list for each of the next few ticks, and a heap for those beyond. A tick's items
/// come out in the order in which they were added.
template <typename Item>
class Calendar {
 public:
  /// Items up to `reach` ticks ahead are the cheapest, and may be taken early.
  explicit Calendar(Tick reach)
      : mask_(static_cast<Tick>(std::bit_ceil<uint64_t>(std::max<Tick>(reach + 1, kWordBits))) - 1),
        lists_(mask_ + 1),
        occupied_(lists_.size() / kWordBits) {}

  /// Comes before a tick's `add` and `take`. Nothing may be due earlier than `now`.
  void turnTo(Tick now) {
    now_ = now;
    while (!beyond_.empty() && beyond_.least() <= now) bringNearer();
  }

  [[gnu::always_inline]] void add(Tick delay, Item item) {
    if (delay > mask_ || !wheel().tryAdd(delay, item)) [[unlikely]] {
      addSlowly(delay, item);
    }
  }

  /// The usual case of `add`, in a form that a loop can keep in registers until the next `turnTo`.
  struct Wheel {
    Buffer<Item>* lists;
    Tick now;
    Tick mask;

    Tick reach() const { return mask; }
    /// The delay is within reach. Returns false, with nothing done, if the item needs `add`.
    [[gnu::always_inline]] bool tryAdd(Tick delay, Item item) const {
      Buffer<Item>& list = lists[(now + delay) & mask];
      if (list.size() == list.capacity()) return false;
      list.push_back(item);
      // The processor cannot follow hundreds of lists by itself.
      __builtin_prefetch(reinterpret_cast<const char*>(&list.back()) + 64, 1);
      return true;
    }
  };
  Wheel wheel() { return {lists_.data(), now_, mask_}; }

  /// Whether a tick within reach has items.
  bool has(Tick tick) const { return !lists_[tick & mask_].empty(); }

  /// When the first item is due; kNever or later if there is none.
  Tick next() const {
    if (listsInUse_ == 0) return beyond_.empty() ? kNever : beyond_.least() + mask_;
    for (Tick tick = now_;; tick = (tick | (kWordBits - 1)) + 1) {
      const uint64_t ahead = occupied_[(tick & mask_) / kWordBits] >> (tick % kWordBits);
      if (ahead != 0) return tick + std::countr_zero(ahead);
    }
  }

  /// Removes the items of a tick within reach, calling `take(items)` if there are any.
  void take(Tick tick, auto&& take) {
    const size_t index = tick & mask_;
    if (lists_[index].empty()) return;
    take(std::span<const Item>(lists_[index]));
    lists_[index].clear();
    spares_.push_back(std::move(lists_[index]));
    occupied_[index / kWordBits] ^= uint64_t{1} << (index % kWordBits);
    --listsInUse_;
  }

  /// Removes everything, calling `take(tick, items)` in order of time, and goes back to tick 0.
  void drain(auto&& take) {
    while (listsInUse_ > 0 || !beyond_.empty()) {
      turnTo(next());
      this->take(now_, [&](std::span<const Item> items) { take(now_, items); });
    }
    clear();
  }

  void clear() {
    while (listsInUse_ > 0) take(now_ = next(), [](std::span<const Item>) {});
    beyond_.clear();
    now_ = 0;
  }

 private:
  static constexpr Tick kWordBits = 64;

  [[gnu::noinline]] void bringNearer() {
    const Tick due = beyond_.least() + mask_;
    beyond_.takeLeast([&](Item item) { addToWheel(due, item); });
  }

  [[gnu::noinline]] void addSlowly(Tick delay, Item item) {
    delay <= mask_ ? addToWheel(now_ + delay, item) : beyond_.add(now_ + delay - mask_, item);
  }

  void addToWheel(Tick due, Item item) {
    const size_t index = due & mask_;
    if (lists_[index].empty()) open(index);
    lists_[index].push_back(item);
  }

  /// The memory freed last is likely to be in the cache, and a burst's is not kept for every tick.
  void open(size_t index) {
    occupied_[index / kWordBits] |= uint64_t{1} << (index % kWordBits);
    ++listsInUse_;
    if (spares_.empty()) return;
    lists_[index] = std::move(spares_.back());
    spares_.pop_back();
  }

  Tick mask_;
  Tick now_ = 0;
  /// For the ticks from `now_` to `now_ + mask_`. One that is empty has no room either.
  std::vector<Buffer<Item>> lists_;
  std::vector<uint64_t> occupied_;
  size_t listsInUse_ = 0;
  std::vector<Buffer<Item>> spares_;
  RadixHeap<Item> beyond_;  ///< Keyed by the tick at which an item comes within the wheel.
};

}  // namespace spk
