#include "targets/loihi/chip.h"

#include "targets/mapping/description.h"

using nlohmann::json;

// NOLINTBEGIN(readability-identifier-naming): the macros name their own parameters.
namespace spk::mapping {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Board, tilesAcross, tilesDown, coresPerTile, chips)
}  // namespace spk::mapping

namespace spk::loihi {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CoreLimits, compartments, accumulators, inputAxons, outputAxons,
                                   synapseWords, wordsPerAxon, compartmentProfiles,
                                   thresholdProfiles, synapseFormats, longestDelay)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HostLimits, spikeProbesPerChip, nanosecondsPerWord)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Cost, picojoules, nanoseconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Costs, compartment, activeCompartment, spike, messageOut,
                                   messageIn, synapse, hopAcross, hopDown)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BarrierTime, tiles, nanoseconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Chip, board, core, host, linkBuffer, costs, barrier)
// NOLINTEND(readability-identifier-naming)

namespace {

constexpr int kMostCores = 1 << 20;

const mapping::Description& description() {
  static const mapping::Description loihi{"Loihi",
                                          json::parse(
#include "loihi1.json.inc"
                                              ),
                                          {{"board.tilesAcross", 1, 128},
                                           {"board.tilesDown", 1, 128},
                                           {"board.coresPerTile", 1, 64},
                                           {"board.chips", 1, kMostCores},
                                           {"core.compartments", 1, 4096},
                                           {"core.accumulators", 1 << kFewestDelayBits, 1 << 20},
                                           {"core.inputAxons", 16, 1 << 20},
                                           {"core.outputAxons", 32, 1 << 20},
                                           {"core.synapseWords", 16, 1 << 24},
                                           {"core.wordsPerAxon", 2, 1 << 24},
                                           {"core.compartmentProfiles", 4, 32},
                                           {"core.thresholdProfiles", 1, 8},
                                           {"core.synapseFormats", 4, 15},
                                           {"core.longestDelay", 6, (1 << kMostDelayBits) - 1},
                                           {"host.spikeProbesPerChip", 1, 1e9},
                                           {"linkBuffer", 1, 1024}}};
  return loihi;
}

Chip withChips(Chip chip, std::optional<int> given) {
  const int chips = given.value_or(chip.board.chips);
  if (const int most = kMostCores / chip.board.coresPerChip(); chips < 1 || chips > most) {
    throw Error(Fault::Data, "a board holds from 1 to {} of these chips, not {}", most, chips);
  }
  chip.board.chips = chips;
  return chip;
}

}  // namespace

Chip Chip::parse(std::string_view text) { return withChips(description().parse(text), {}); }

Chip Chip::from(const TargetOptions& options) {
  return withChips(description().load(options.chip), options.chips);
}

std::string Chip::serialize() const { return json(*this).dump(); }

}  // namespace spk::loihi
