// Many lists in two flat arrays.
#pragma once

#include <cstdint>
#include <limits>
#include <numeric>
#include <span>

#include "runtime/support/buffer.h"

namespace spk::mapping {

template <typename Item>
class Lists {
 public:
  /// A key that leaves an item out.
  static constexpr uint32_t kNoList = std::numeric_limits<uint32_t>::max();

  /// Puts each of the ids below `items` in the list `keyOf(id)`, in ascending order.
  template <typename KeyOf>
  static Lists group(size_t items, size_t lists, KeyOf keyOf) {
    Lists result;
    result.starts_.assign(lists + 2, 0);
    for (uint32_t id = 0; id < items; ++id) {
      if (const uint32_t key = keyOf(Item(id)); key != kNoList) ++result.starts_[key + 2];
    }
    std::partial_sum(result.starts_.begin(), result.starts_.end(), result.starts_.begin());
    result.items_.resize(result.starts_.back());
    for (uint32_t id = 0; id < items; ++id) {
      if (const uint32_t key = keyOf(Item(id)); key != kNoList) {
        result.items_[result.starts_[key + 1]++] = Item(id);
      }
    }
    result.starts_.pop_back();
    return result;
  }

  /// Adds to the list that the next `endList` closes.
  void add(const Item& item) { items_.push_back(item); }
  void endList() { starts_.push_back(items_.size()); }

  size_t size() const { return starts_.size() - 1; }
  size_t itemCount() const { return items_.size(); }
  /// How many items the earlier lists hold.
  uint32_t startOf(size_t list) const { return starts_[list]; }
  std::span<Item> operator[](size_t list) {
    return {items_.data() + starts_[list], items_.data() + starts_[list + 1]};
  }
  std::span<const Item> operator[](size_t list) const {
    return {items_.data() + starts_[list], items_.data() + starts_[list + 1]};
  }

 private:
  Buffer<uint32_t> starts_ = {0};
  Buffer<Item> items_;
};

}  // namespace spk::mapping
