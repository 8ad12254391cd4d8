// Packs cores until every unit has room for its copies.
//
// Assumes `buildUnits`. Guarantees that each core holds its units, with as many copies of each as
// it needs when splitters do all that they have time for.
//
// A unit needs a neuron for each axon that it reaches, and how many those are depends on which of
// its readers share a core. So the first packing keeps one neuron for each unit, which is enough
// for a network that fits the chip as it stands, and each further one keeps what the earlier ones
// showed to be needed.
#include <algorithm>

#include "targets/truenorth/lowering/fan_out.h"

namespace spk::truenorth {
namespace {

/// Up to this many copies are better than a splitter, which takes one more neuron and axon.
constexpr int kCheapCopies = 8;

}  // namespace

std::optional<Packing> countCopies(const Circuit& circuit, const Chip& chip, float axonsKept,
                                   Console& console) {
  Clusters clusters = findClusters(circuit);
  std::vector<int> widths(circuit.units.size(), 1);
  for (int round = 0;; ++round) {
    console.throwIfInterrupted();
    // Each packing differs a little from the last. Some slack keeps that from going on for long.
    const int reserve = round < 3 ? 0 : std::min(1 << std::min(round - 1, 8), chip.neurons / 2);
    Packing packing =
        packCores(circuit, clusters, widths, {chip.neurons - reserve, chip.axons}, axonsKept);
    const mapping::Lists<Branch> leaves = leavesOf(circuit, packing);
    bool settled = true;
    for (const PackedCore& core : packing.cores) {
      int least = 0;
      int best = 0;
      for (const UnitId unit : core.units) {
        const int most = circuit.units[unit].draws ? 1 : chip.neurons;
        FanOut tree(circuit, unit, leaves[unit], chip);
        const int plain = tree.copies();
        tree.narrowTo(1);
        if (tree.copies() > most) return std::nullopt;
        const int width = plain <= std::min(most, kCheapCopies) ? plain : tree.copies();
        widths[unit] = std::max(widths[unit], width);
        least += tree.copies();
        best += width;
      }
      settled &= (round == 0 ? best : least) <= chip.neurons;
    }
    if (settled) return packing;
  }
}

}  // namespace spk::truenorth
