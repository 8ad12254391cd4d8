// The tree that takes one unit's spikes to all its axons, each on time.
//
// A neuron has one destination, at most 15 ticks away. So each branch of the tree is a neuron:
// at the root a copy of the unit, and further on a repeater. The repeaters that share an axon are
// a *station*, which splits, or relays, or both. A repeater can also wait: with leak reversal, a
// leak of +1 does nothing at 0, and counts up to the threshold once a spike has come. That timer
// holds one spike at a time, so it waits for less than a step, unless the unit fires only once.
#pragma once

#include "targets/truenorth/lowering/passes.h"

namespace spk::truenorth {

struct Branch {
  enum class Kind : uint8_t { Axon, Pin, Station };
  Tick lag;  ///< When the spike arrives, after the unit fired.
  Kind kind;
  uint32_t target = 0;  ///< An AxonId, or a station's index.
  auto operator<=>(const Branch&) const = default;
};

/// For each unit, the axons of its lines, and its pin if it is watched.
mapping::Lists<Branch> leavesOf(const Circuit& circuit, const Packing& packing);

class FanOut {
 public:
  struct Station {
    Tick arrival;
    std::vector<Branch> branches;
  };

  /// Relays the spikes to leaves that are too far away.
  FanOut(const Circuit& circuit, UnitId unit, std::span<const Branch> leaves, const Chip& chip);

  /// The most ticks that one repeater adds.
  static Tick longestHop(const Circuit& circuit, UnitId unit);

  /// Adds splitters until the unit needs only so many copies, or there is no time for more.
  void narrowTo(int copies);
  int copies() const { return std::max<int>(roots_.size(), 1); }

  std::span<const Branch> roots() const { return roots_; }
  /// Each comes after those that it feeds.
  std::span<const Station> stations() const { return stations_; }

 private:
  void addStation(Tick hop);

  std::vector<Branch> roots_;  ///< A heap, with the latest on top.
  std::vector<Station> stations_;
  size_t stationSize_;
};

}  // namespace spk::truenorth
