// The units that read a line which the core being filled has already.
#pragma once

#include <algorithm>
#include <climits>

#include "targets/truenorth/lowering/passes.h"

namespace spk::truenorth {

class Candidates {
 public:
  Candidates(size_t units, const mapping::Lists<UnitId>& readers)
      : lineCounts_(units), indexOf_(units, kAbsent) {
    for (size_t line = 0; line < readers.size(); ++line) {
      for (const UnitId reader : readers[line]) ++lineCounts_[reader];
    }
  }

  bool empty() const { return waiting_ == 0; }

  /// One more of the unit's lines has come to the core. A unit that was taken stays out.
  void attract(UnitId unit) {
    if (indexOf_[unit] == kAbsent) {
      indexOf_[unit] = units_.size();
      units_.push_back(unit);
      costs_.push_back(lineCounts_[unit] * kCostOfNewLine);
      if (indexOf_[unit] % kGroupSize == 0) leastCosts_.push_back(INT_MAX);
      ++waiting_;
    }
    const int cost = costs_[indexOf_[unit]] -= kCostOfNewLine + 1;
    int& least = leastCosts_[indexOf_[unit] / kGroupSize];
    least = std::min(least, cost);
  }

  /// The one that brings the fewest new lines, and then shares the most.
  UnitId take() {
    const auto least = std::ranges::min_element(leastCosts_);
    const size_t first = (least - leastCosts_.begin()) * kGroupSize;
    const std::span group(&costs_[first], std::min(kGroupSize, costs_.size() - first));
    const auto best = std::ranges::find(group, *least);
    *best = INT_MAX;
    *least = std::ranges::min(group);
    --waiting_;
    return units_[first + (best - group.begin())];
  }

  void clear() {
    for (const UnitId unit : units_) indexOf_[unit] = kAbsent;
    units_.clear();
    costs_.clear();
    leastCosts_.clear();
    waiting_ = 0;
  }

 private:
  static constexpr uint32_t kAbsent = UINT32_MAX;
  static constexpr int kCostOfNewLine = 2 * kCoreSize;
  static constexpr size_t kGroupSize = 64;

  std::vector<int> lineCounts_;    ///< For each unit.
  std::vector<uint32_t> indexOf_;  ///< For each unit, its place in the next two.
  std::vector<UnitId> units_;
  std::vector<int> costs_;
  std::vector<int> leastCosts_;  ///< Of each group of costs, so that `take` reads few of them.
  size_t waiting_ = 0;
};

}  // namespace spk::truenorth
