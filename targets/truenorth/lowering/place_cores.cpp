// Gives each core a site, near those that it talks to.
//
// Assumes `wireCores`, and a board with room. Guarantees as few chips as can be.
#include <cmath>

#include "targets/mapping/partition.h"
#include "targets/truenorth/lowering/passes.h"

namespace spk::truenorth {

std::vector<Site> placeCores(const Wiring& wiring, const Chip& chip) {
  // The shared placer gets a neuron for each core, and one for all that a core sends to another.
  const size_t cores = wiring.model.cores.size();
  mapping::ChipNetwork traffic;
  mapping::Partition partition{.pins = std::vector<std::optional<int>>(cores)};
  for (uint32_t core = 0; core < cores; ++core) {
    partition.members.add(traffic.add(mapping::ChipNeuron()));
    partition.members.endList();
    partition.coreOf.push_back(mapping::CoreId{core});
  }
  for (uint32_t core = 0; core < cores; ++core) {
    std::map<uint32_t, float> spikesTo;
    for (int n = 0; n < kCoreSize; ++n) {
      const int32_t to = wiring.model.cores[core].neurons[n].destCore;
      if (to >= 0) spikesTo[to] += wiring.activity[neuronAt(core, n)];
    }
    for (const auto& [to, spikes] : spikesTo) {
      traffic.connect(traffic.add(mapping::ChipNeuron{.activity = spikes}), NeuronId{to}, 1, 1);
      partition.coreOf.push_back(mapping::CoreId{core});
    }
  }

  const int side = std::clamp<int>(std::ceil(std::sqrt(cores)), 1, chip.meshSide);
  const mapping::Board board{side, side, 1, std::max<int>(chip.chipsFor(cores), 1)};
  std::vector<Site> sites;
  for (const int place : mapping::place(traffic, partition, board)) {
    sites.push_back({board.tileOf(place).x, board.tileOf(place).y});
  }
  return sites;
}

}  // namespace spk::truenorth
