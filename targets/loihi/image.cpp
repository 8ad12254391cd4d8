#include "targets/loihi/image.h"

#include <cmath>
#include <map>

#include "targets/loihi/emulator.h"
#include "targets/loihi/limits.h"
#include "targets/mapping/resources.h"

namespace spk::loihi {
namespace {

/// For each chip that any of the copies uses.
std::map<int, int64_t> probesByChip(const Configuration& configuration) {
  const auto [count, stride] = configuration.copies;
  std::map<int, int64_t> probes;
  for (int copy = 0; copy < count; ++copy) {
    for (const Core& core : configuration.cores) {
      probes[configuration.chip.board.chipOf(configuration.placeOf(core) + copy * stride)] +=
          std::ssize(core.spikeProbes);
    }
  }
  return probes;
}

/// Counts a word for each row of a table, and the synapses as they are packed.
int64_t wordsToLoad(const Core& core, const Usage& usage) {
  return usage.synapseWords.need + usage.inputAxons.need + usage.outputAxons.need +
         std::ssize(core.cxCfg) + std::ssize(core.cxState) + std::ssize(core.somaState) +
         std::ssize(core.cxMetaState) + std::ssize(core.cxProfileCfg) +
         std::ssize(core.vthProfileCfg) + std::ssize(core.synapseFmt);
}

}  // namespace

LoihiImage::LoihiImage(Configuration configuration, mapping::SourceMap map, Manifest manifest)
    : configuration_(std::move(configuration)),
      map_(std::move(map)),
      manifest_(std::move(manifest)) {
  check(configuration_, map_);
}

ImageSummary LoihiImage::summary() const {
  const uint64_t copies = configuration_.copies.count;
  ImageSummary summary{.target = "loihi",
                       .cores = copies * configuration_.cores.size(),
                       .chips = probesByChip(configuration_).size(),
                       .timeScale = map_.time.scale * manifest_.ticksPerStep,
                       .exact = !map_.rounded && !map_.draws,
                       .sourceSynapses = map_.sourceSynapses()};
  for (const Core& core : configuration_.cores) {
    summary.neurons += copies * core.cxCfg.size();
    summary.synapses += copies * core.synapses.size();
  }
  return summary;
}

std::unique_ptr<Machine> LoihiImage::boot(int threads) const {
  return adapt(
      std::make_unique<Emulator>(configuration_, map_.chipNeurons, manifest_.origins, threads),
      map_, manifest_);
}

void LoihiImage::report(llvm::raw_ostream& out) const {
  const Chip& chip = configuration_.chip;
  const int64_t copies = configuration_.copies.count;
  const std::map<int, int64_t> probesOnChip = probesByChip(configuration_);
  const int64_t chips = std::ssize(probesOnChip);
  std::vector<mapping::Resource> table = {
      {"chips", chips, chip.board.chips},
      {"cores", copies * std::ssize(configuration_.cores), chip.board.cores()}};
  const size_t firstOfCore = table.size();
  for (const mapping::Demand& demand : Usage(chip.core, kFewestDelayBits).all()) {
    table.push_back({demand.resource});
  }
  int64_t words = 0;
  for (const Core& core : configuration_.cores) {
    const Usage usage(chip.core, core);
    auto row = table.begin() + firstOfCore;
    for (const mapping::Demand& demand : usage.all()) {
      (row++)->addCore(copies * demand.need, copies * demand.limit);
    }
    words += copies * wordsToLoad(core, usage);
  }
  int64_t probes = 0;
  int64_t passes = 1;
  for (const auto& [id, own] : probesOnChip) {
    probes += own;
    passes = std::max(passes, (own - 1) / chip.host.spikeProbesPerChip + 1);
  }
  const int64_t counters = std::max<int64_t>(chips, 1) * chip.host.spikeProbesPerChip;
  table.push_back({"spike probes", probes, counters});
  printReport(table, map_, out);

  const double msPerWord = chip.host.nanosecondsPerWord * 1e-6;
  if (copies > 1) out << fmt::format("{} of {} runs lie side by side\n", copies, manifest_.runs);
  out << fmt::format("loading: {} words, {:.2f} ms; reading: {} probes, {:.2f} ms each time\n",
                     words, words * msPerWord, probes, probes * msPerWord);
  if (passes > 1) {
    out << fmt::format("a chip has more probes than counters: a board would run this {} times\n",
                       passes);
  }
}

std::vector<CoreUse> LoihiImage::cores() const {
  const mapping::Board& board = configuration_.chip.board;
  const int across = static_cast<int>(std::ceil(std::sqrt(board.coresPerTile)));
  const int down = (board.coresPerTile + across - 1) / across;
  std::vector<CoreUse> uses;
  for (const Core& core : configuration_.cores) {
    const auto [x, y] = board.tileOf(core.address.coreId);
    const int inTile = core.address.coreId % board.coresPerTile;
    uses.push_back({core.address.chipId, x * across + inTile % across, y * down + inTile / across});
    for (const mapping::Demand& demand : Usage(configuration_.chip.core, core).all()) {
      uses.back().shares.emplace_back(demand.resource, demand.load());
    }
  }
  return uses;
}

bool LoihiImage::emit(std::string_view form, llvm::raw_ostream& out) const {
  if (form == "mapped") emitMapped(out);
  if (form == "sanafe") emitSanafe(out);
  return form == "mapped" || form == "sanafe";
}

}  // namespace spk::loihi
