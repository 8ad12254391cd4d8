// What is still free on each core.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

namespace spk::truenorth {

struct Room {
  int neurons = 0;
  int axons = 0;

  void operator+=(Room other) {
    neurons += other.neurons;
    axons += other.axons;
  }
  bool holds(Room need) const { return neurons >= need.neurons && axons >= need.axons; }
  /// Whether more of the same would use up a core's axons before its neurons.
  bool isAxonHeavy(Room core) const {
    return int64_t{axons} * core.neurons > int64_t{neurons} * core.axons;
  }
  auto operator<=>(const Room&) const = default;
};

class Vacancies {
 public:
  /// For each free neuron, `axonsKept` axons are kept from whatever is axon-heavy, so that
  /// something else can still use the neuron.
  explicit Vacancies(Room emptyCore, float axonsKept = 0)
      : emptyCore_(emptyCore), axonsKept_(axonsKept) {}

  size_t cores() const { return free_.size(); }
  Room operator[](size_t core) const { return free_[core]; }
  size_t addCore() {
    free_.push_back(emptyCore_);
    return free_.size() - 1;
  }
  void take(size_t core, Room used) {
    free_[core].neurons -= used.neurons;
    free_[core].axons -= used.axons;
  }
  bool admits(size_t core, Room need) const {
    const Room room = free_[core];
    if (!room.holds(need)) return false;
    return room == emptyCore_ || !need.isAxonHeavy(emptyCore_) ||
           room.axons - need.axons >= static_cast<int>(axonsKept_ * (room.neurons - need.neurons));
  }
  /// The first core with this much room, or else a new one.
  size_t firstFit(Room need) {
    // Cores only fill up, so a search goes on from where the last one for as much ended.
    size_t& core = searched_[need];
    while (core < free_.size() && !admits(core, need)) ++core;
    return core < free_.size() ? core : addCore();
  }
  /// For a need that turned out larger than it looked: gives up the core that `firstFit` found.
  size_t nextFit(Room need) {
    ++searched_[need];
    return firstFit(need);
  }

 private:
  Room emptyCore_;
  float axonsKept_;
  std::vector<Room> free_;
  std::map<Room, size_t> searched_;
};

}  // namespace spk::truenorth
