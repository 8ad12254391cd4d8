// What is still free on each core.
#pragma once

#include <map>
#include <vector>

namespace spk::truenorth {

struct Room {
  int neurons = 0;
  int axons = 0;

  bool holds(Room need) const { return neurons >= need.neurons && axons >= need.axons; }
  auto operator<=>(const Room&) const = default;
};

class Vacancies {
 public:
  explicit Vacancies(Room emptyCore) : emptyCore_(emptyCore) {}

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
  /// The first core with this much room, or else a new one.
  size_t firstFit(Room need) {
    // Cores only fill up, so a search goes on from where the last one for as much ended.
    size_t& core = searched_[need];
    while (core < free_.size() && !free_[core].holds(need)) ++core;
    return core < free_.size() ? core : addCore();
  }
  /// For a need that turned out larger than it looked: gives up the core that `firstFit` found.
  size_t nextFit(Room need) {
    ++searched_[need];
    return firstFit(need);
  }

 private:
  Room emptyCore_;
  std::vector<Room> free_;
  std::map<Room, size_t> searched_;
};

}  // namespace spk::truenorth
