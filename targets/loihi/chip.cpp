#include "targets/loihi/chip.h"

#include "runtime/support/files.h"
#include "runtime/support/json.h"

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

const json& builtIn() {
  static const json description = json::parse(
#include "loihi1.json.inc"
  );
  return description;
}

/// Checks that `given` has only the model's keys, and its kinds of value.
void checkShape(const json& given, const json& model, const std::string& path) {
  if (model.is_number()) {
    const bool whole = model.is_number_integer();
    if (given.is_number() && given >= 0 && given <= 1e9 && (!whole || given.is_number_integer()))
      return;
    throw Error(Fault::Data, "'{}' must be a {}number from 0 to 10^9", path, whole ? "whole " : "");
  }
  if (given.type() != model.type()) {
    throw Error(Fault::Data, "'{}' must be an {}", path, model.type_name());
  }
  for (const auto& entry : given.items()) {
    const std::string name = path.empty() ? entry.key() : path + "." + entry.key();
    if (model.is_object() && !model.contains(entry.key())) {
      std::vector<std::string> keys;
      for (const auto& known : model.items()) keys.push_back(known.key());
      throw Error(Fault::Data, "a Loihi chip has no '{}'", name)
          .help(suggestName(entry.key(), keys));
    }
    checkShape(entry.value(), model.is_array() ? model.front() : model[entry.key()], name);
  }
}

void require(std::string_view key, int64_t value, int64_t least, int64_t most) {
  if (value >= least && value <= most) return;
  throw Error(Fault::Data, "'{}' is {}, and must be from {} to {}", key, value, least, most);
}

void checkLimits(const Chip& chip) {
  require("board.tilesAcross", chip.board.tilesAcross, 1, 128);
  require("board.tilesDown", chip.board.tilesDown, 1, 128);
  require("board.coresPerTile", chip.board.coresPerTile, 1, 64);
  require("board.chips", chip.board.chips, 1, kMostCores / chip.board.coresPerChip());
  require("core.compartments", chip.core.compartments, 1, 4096);
  require("core.accumulators", chip.core.accumulators, 1 << kFewestDelayBits, 1 << 20);
  require("core.inputAxons", chip.core.inputAxons, 16, 1 << 20);
  require("core.outputAxons", chip.core.outputAxons, 32, 1 << 20);
  require("core.synapseWords", chip.core.synapseWords, 16, 1 << 24);
  require("core.wordsPerAxon", chip.core.wordsPerAxon, 2, 1 << 24);
  require("core.compartmentProfiles", chip.core.compartmentProfiles, 4, 32);
  require("core.thresholdProfiles", chip.core.thresholdProfiles, 1, 8);
  require("core.synapseFormats", chip.core.synapseFormats, 4, 15);
  require("core.longestDelay", chip.core.longestDelay, 6, (1 << kMostDelayBits) - 1);
  require("host.spikeProbesPerChip", chip.host.spikeProbesPerChip, 1, 1 << 30);
  require("linkBuffer", chip.linkBuffer, 1, 1024);
}

}  // namespace

Chip Chip::parse(std::string_view text) {
  try {
    const json given = json::parse(text);
    checkShape(given, builtIn(), "");
    json merged = builtIn();
    merged.merge_patch(given);
    Chip chip = merged;
    checkLimits(chip);
    return chip;
  } catch (const json::exception& problem) {
    throw Error(Fault::Data, "the chip description cannot be read: {}", problem.what());
  }
}

Chip Chip::from(const TargetOptions& options) {
  static const Chip standard = builtIn();
  Chip chip = standard;
  if (options.chip) {
    try {
      chip = parse(readFile(*options.chip)->getBuffer());
    } catch (Error& error) {
      throw error.at({options.chip->string()});
    }
  }
  if (options.chips) {
    require("--chips", *options.chips, 1, kMostCores / chip.board.coresPerChip());
    chip.board.chips = *options.chips;
  }
  return chip;
}

std::string Chip::serialize() const { return json(*this).dump(); }

}  // namespace spk::loihi
