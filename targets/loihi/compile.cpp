// From a program to a configuration: the shared passes, in Loihi's terms.
//
// Splitters can cost a time scale, relays before a hub cost compartments, and room for axons to
// other chips costs cores. Few networks need any, so each is left out until an attempt fails.
#include <algorithm>

#include "targets/loihi/image.h"
#include "targets/loihi/layout.h"
#include "targets/loihi/limits.h"

namespace spk::loihi {
namespace {

using namespace mapping;

/// What is done about a neuron that needs more axons than a core has. Each includes those before.
enum class Remedy : uint8_t { None, SplitFanOut, AlignDelays, GateTunableWeights };

ChipTraits traitsOf(const Chip& chip) {
  return {
      .name = "Loihi",
      .maxVoltage = kMaxState / kUnit,
      .maxThreshold = kMaxThreshold,
      .maxArrivals = kMaxWeight,
      .maxBias = kMaxBias,
      .maxCoinArrivals = kMaxWeight / kCoinGain,
      .holdWeight = (kMaxWeight + 1) / 4,
      .boardNeurons = int64_t{chip.board.cores()} * chip.core.compartmentsWith(kFewestDelayBits),
      .subtracts = false,
      .leaks = true,
      .checksCoins = true};
}

/// Longer delays spare relays, and leave a core fewer compartments. Of the choices that promise the
/// fewest cores, the one with the longest delays sends the fewest spikes.
int chooseDelayBits(const Mapping& mapping, const Timing& timing, const CoreLimits& limits) {
  constexpr int64_t kSynapsesInWord = 3;
  const ChipNetwork& network = mapping.network;
  const int64_t neurons = std::ranges::count(network.neurons, false, &ChipNeuron::isInput);
  const int64_t forSynapses =
      std::ssize(network.synapses) / kSynapsesInWord / limits.synapseWords + 1;
  int best = kFewestDelayBits;
  int64_t fewestCores = std::numeric_limits<int64_t>::max();
  for (int bits = best; bits <= kMostDelayBits && limits.compartmentsWith(bits) > 0; ++bits) {
    const int64_t added = countDelayNeurons(mapping, timing, limits.longestDelayWith(bits));
    const int64_t room = limits.compartmentsWith(bits);
    const int64_t cores = std::max((neurons + added + room - 1) / room, forSynapses);
    if (cores <= fewestCores) std::tie(best, fewestCores) = std::pair(bits, cores);
    if (added == 0 || limits.longestDelayWith(bits) == limits.longestDelay) break;
  }
  return best;
}

Configuration lay(const Mapping& mapping, Layout& layout, const Chip& chip) {
  const auto attempt = [&] {
    const Partition parts = partition(mapping, layout, chip.board.cores());
    return layout.configure(parts, place(mapping.network, parts, chip.board));
  };
  Configuration configuration = attempt();
  const auto fits = [&](const Core& core) { return Usage(chip.core, core).outputAxons.fits(); };
  if (std::ranges::all_of(configuration.cores, fits)) return configuration;
  layout.expectOtherChips();
  return attempt();
}

/// A copy keeps to one chip, or starts on a new one, so that its axons cross no more chips. A chip
/// takes no more copies than it has counters to probe.
Copies copiesFor(const Configuration& configuration, const Manifest& manifest) {
  const Board& board = configuration.chip.board;
  const bool pinned = std::ranges::any_of(
      manifest.origins.groups, [](const Group& group) { return group.core.has_value(); });
  if (manifest.runs == 1 || pinned || configuration.cores.empty()) return {};
  int stride = configuration.placeOf(configuration.cores.back()) + 1;
  int64_t probes = 0;
  for (const Core& core : configuration.cores) probes += std::ssize(core.spikeProbes);
  const auto sharesChip = [&] {
    const int64_t together = std::min<int64_t>(manifest.runs, board.coresPerChip() / stride);
    return board.coresPerChip() % stride == 0 &&
           together * probes <= configuration.chip.host.spikeProbesPerChip;
  };
  while (stride % board.coresPerChip() != 0 && !sharesChip()) ++stride;
  return {static_cast<int32_t>(std::min<int64_t>(manifest.runs, board.cores() / stride)), stride};
}

}  // namespace

std::unique_ptr<LoihiImage> LoihiImage::compile(Program program, const TargetOptions& options,
                                                Console& console) {
  const Chip chip = Chip::from(options);
  std::vector<bool> probed = program.manifest.watchedNeurons();
  if (options.recordAll) probed.assign(probed.size(), true);

  Timing timing;
  for (Remedy remedy = Remedy::None;;) {
    console.progress("mapping", 0, 0);
    Mapping mapping = lowerNeurons(program, traitsOf(chip), options);
    scheduleSteps(mapping, timing);
    // Short delays leave a pooled neuron fewer axons.
    const int delayBits =
        remedy != Remedy::None ? kFewestDelayBits : chooseDelayBits(mapping, timing, chip.core);
    addDelayLines(mapping, timing, chip.core.longestDelayWith(delayBits));
    addSplitters(mapping, timing);
    Digits digits;
    if (remedy >= Remedy::GateTunableWeights)
      digits = gateTunableWeights(mapping.network, chip.core);
    if (remedy >= Remedy::AlignDelays) alignDelays(mapping.network, chip.core);
    console.throwIfInterrupted();

    Layout layout(mapping, chip, delayBits, probed, std::move(digits));
    try {
      Configuration configuration = lay(mapping, layout, chip);
      configuration.copies = copiesFor(configuration, program.manifest);
      console.throwIfInterrupted();
      SourceMap map = finish(mapping);
      return std::make_unique<LoihiImage>(std::move(configuration), std::move(map),
                                          std::move(program.manifest));
    } catch (const NeuronTooLarge&) {
      if (remedy == Remedy::GateTunableWeights) throw;
      remedy = static_cast<Remedy>(static_cast<int>(remedy) + 1);
      timing.spare = remedy == Remedy::GateTunableWeights ? 1 : 0;
      timing.maxFanOut = layout.safeFanOut();
    }
  }
}

}  // namespace spk::loihi
