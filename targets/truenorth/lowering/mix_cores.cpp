// Packs again where some cores ran out of axons, and others out of neurons.
//
// Assumes `wireCores`. Guarantees no more cores than before. The first packing shows how many
// axons go with each neuron of whatever is not axon-heavy: copies, splitters, coins. The second
// keeps that many for each free neuron of the other cores, so that both kinds share them.
#include <algorithm>
#include <cmath>

#include "targets/truenorth/lowering/passes.h"

namespace spk::truenorth {
namespace {

/// A packing this full is left as it is.
constexpr double kFullEnough = 0.9;
/// With more kept than this, lines are spread over so many cores that their copies eat the gain.
constexpr float kMostAxonsKept = 0.45;

}  // namespace

Wiring mixCores(const Circuit& circuit, Wiring first, const Chip& chip, Console& console) {
  Room all;
  Room light;
  for (const Room used : first.used) {
    all += used;
    if (!used.isAxonHeavy({chip.neurons, chip.axons})) light += used;
  }
  const double leastCores =
      std::max(1.0 * all.neurons / chip.neurons, 1.0 * all.axons / chip.axons);
  if (light.neurons == 0 || std::ceil(leastCores / kFullEnough) >= first.used.size()) return first;

  const float axonsKept = std::min((light.axons + 1.0F) / light.neurons, kMostAxonsKept);
  const std::optional<Packing> packing = countCopies(circuit, chip, axonsKept, console);
  if (!packing || packing->cores.size() >= first.used.size()) return first;
  Wiring second = wireCores(circuit, *packing, chip);
  return second.used.size() < first.used.size() ? std::move(second) : std::move(first);
}

}  // namespace spk::truenorth
