#include "targets/loihi/limits.h"

#include <algorithm>

namespace spk::loihi {
namespace {

int64_t wordsOf(const Core& core, const SynapseMap& axon) {
  int64_t bits = 0;
  int32_t format = 0;
  int inEntry = 0;
  for (const SynapseEntry& synapse :
       std::span(core.synapses).subspan(axon.synapsePtr, axon.synapseLen)) {
    if (synapse.synFmtId != format || inEntry == kSynapsesInEntry) inEntry = 0;
    format = synapse.synFmtId;
    bits += core.formatOf(synapse).width() + (inEntry++ == 0 ? kEntryHeaderBits : 0);
  }
  return wordsFor(bits);
}

void require(bool sound, std::string_view what) {
  if (!sound) throw Error(Fault::Image, "{}", what);
}

template <typename Row>
void checkFields(std::string_view name, const Row& row) {
  for (const Field<Row>& field : Row::fields()) {
    const int32_t value = row.*field.member;
    if (value >= field.min && value <= field.max) continue;
    throw Error(Fault::Image, "{}.{} is {}, and must be from {} to {}", name, field.name, value,
                field.min, field.max);
  }
}

template <typename Row>
void checkFields(std::string_view name, const std::vector<Row>& rows) {
  for (const Row& row : rows) checkFields(name, row);
}

bool isRepresentable(int32_t wgt, const SynapseFmt& format) {
  if (wgt % format.step() != 0) return false;
  return format.fanoutType == SynapseFmt::kMixed ||
         (format.fanoutType == SynapseFmt::kExcitatory ? wgt >= 0 : wgt <= 0);
}

class Checker {
 public:
  Checker(const Configuration& configuration, const mapping::SourceMap& map)
      : configuration_(configuration), board_(configuration.chip.board), map_(map) {}

  void run() {
    int lastPlace = -1;
    size_t neurons = map_.modelOf.size();
    for (const Core& core : configuration_.cores) {
      require(exists(core.address.chipId, core.address.coreId), "a core is not on the board");
      require(configuration_.placeOf(core) > lastPlace, "the cores are not in order of place");
      lastPlace = configuration_.placeOf(core);
      neurons += core.cxCfg.size();
    }
    require(map_.chipNeurons <= neurons, "some neurons have no compartment");
    coreAt_ = configuration_.coresByPlace();
    labelled_.resize(map_.chipNeurons);
    for (const Core& core : configuration_.cores) checkCore(core);
    checkInputs();

    checkFields("copies", configuration_.copies);
    const auto [count, stride] = configuration_.copies;
    require(count == 1 ||
                (stride > lastPlace && int64_t{stride} * (count - 1) + lastPlace < board_.cores()),
            "the copies do not fit the board");
  }

 private:
  bool exists(int32_t chipId, int32_t coreId) const {
    return chipId >= 0 && chipId < board_.chips && coreId >= 0 && coreId < board_.coresPerChip();
  }

  bool isAxon(int32_t chipId, int32_t coreId, int32_t axonId) const {
    if (!exists(chipId, coreId)) return false;
    const int place = configuration_.placeOf(chipId, coreId);
    return place < std::ssize(coreAt_) && coreAt_[place] >= 0 &&
           axonId < std::ssize(configuration_.cores[coreAt_[place]].synapseMap);
  }

  bool isInput(size_t neuron) const {
    return neuron < map_.modelOf.size() && map_.models[map_.modelOf[neuron]].neuron.isInput;
  }

  void checkCore(const Core& core) {
    try {
      forEachPart(core, [](std::string_view name, const auto& part) { checkFields(name, part); });
      checkCompartments(core);
      checkSynapses(core);
      checkHostTables(core);
      const mapping::Demand demand = Usage(configuration_.chip.core, core).scarcest();
      if (demand.fits()) return;
      throw Error(Fault::Image, "it needs {} {}, and has {}", demand.need, demand.resource,
                  demand.limit);
    } catch (const Error& problem) {
      throw BadCore(Error(Fault::Image, "core {} of chip {}: {}", core.address.coreId,
                          core.address.chipId, problem.what()),
                    &core - configuration_.cores.data());
    }
  }

  void checkCompartments(const Core& core) const {
    const size_t count = core.cxCfg.size();
    require(core.cxState.size() == count && core.somaState.size() == count &&
                core.labels.size() == count,
            "cxCfg, cxState, somaState and labels differ in length");
    require(core.cxMetaState.size() == (count + 3) / 4 &&
                core.numUpdates.numUpdates == std::ssize(core.cxMetaState),
            "numUpdates and cxMetaState do not match the compartments");
    for (const CxCfg& cx : core.cxCfg) {
      require(cx.cxProfile < std::ssize(core.cxProfileCfg) &&
                  cx.vthProfile < std::ssize(core.vthProfileCfg),
              "a compartment's profile is missing");
    }
    for (const DiscreteAxon& axon : core.discreteAxons) {
      require(axon.srcCxId < std::ssize(core.cxCfg) &&
                  isAxon(axon.dstChipId, axon.dstCoreId, axon.dstSynMapId),
              "an output axon leads from or to nowhere");
    }
  }

  void checkSynapses(const Core& core) const {
    for (const SynapseEntry& synapse : core.synapses) {
      require(synapse.synFmtId <= std::ssize(core.synapseFmt), "a synapse's format is missing");
      const SynapseFmt& format = core.formatOf(synapse);
      require(synapse.CIdx < std::ssize(core.cxCfg) && synapse.CIdx >> format.indexWidth() == 0,
              "a synapse's CIdx is beyond its format or the compartments");
      require(isRepresentable(synapse.Wgt, format), "a synapse's Wgt does not fit its format");
      require(synapse.Dly >> format.dlyBits == 0 &&
                  synapse.Dly <
                      configuration_.chip.core.longestDelayWith(core.dendriteAccumCfg.delayBits),
              "a synapse's Dly is beyond its format or the core's longest");
    }
    int64_t next = 0;
    for (const auto [first, length] : core.synapseMap) {
      require(first == next, "the input axons do not take the synapses in turn");
      next += length;
    }
    require(next == std::ssize(core.synapses), "the input axons do not match the synapses");
  }

  void checkHostTables(const Core& core) {
    const auto count = std::ssize(core.cxCfg);
    for (const auto [neuron, owner] : core.labels) {
      require(owner < std::ssize(map_.modelOf), "a label's owner is not a neuron of the source");
      require(neuron < std::ssize(labelled_) && !labelled_[neuron] && !isInput(neuron),
              "a label is repeated, or names no neuron");
      labelled_[neuron] = true;
    }
    for (const auto [cx] : core.spikeProbes) require(cx < count, "a probe has no compartment");
    for (const Coin& coin : core.coins) require(coin.cxId < count, "a coin has no compartment");
    for (const Slot& slot : core.slots) {
      require(slot.registerId < std::ssize(map_.registers) &&
                  slot.index < (slot.field == Slot::kWgt ? std::ssize(core.synapses) : count),
              "a slot leads from or to nowhere");
      const auto [low, high] = map_.registers[slot.registerId].range;
      require(low >= -kMaxThreshold && high <= kMaxThreshold, "a slot's range is too wide");
    }
  }

  void checkInputs() const {
    checkFields("inputs", configuration_.inputs);
    for (const InputAxon& axon : configuration_.inputs) {
      require(isInput(axon.neuron) && isAxon(axon.chipId, axon.coreId, axon.axonId),
              "an input leads from or to nowhere");
    }
    for (size_t neuron = 0; neuron < labelled_.size(); ++neuron) {
      require(labelled_[neuron] || isInput(neuron), "some neurons have no compartment");
    }
  }

  const Configuration& configuration_;
  const mapping::Board& board_;
  const mapping::SourceMap& map_;
  std::vector<int> coreAt_;
  std::vector<bool> labelled_;
};

}  // namespace

Usage::Usage(const CoreLimits& limits, int delayBits)
    : compartments{"compartments", 0, limits.compartmentsWith(delayBits)},
      inputAxons{"input axons", 0, limits.inputAxons},
      outputAxons{"output axon entries", 0, limits.outputAxons},
      synapseWords{"synapse words", 0, limits.synapseWords},
      longestAxon{"words in one axon", 0, limits.wordsPerAxon},
      compartmentProfiles{"compartment profiles", 0, limits.compartmentProfiles},
      thresholdProfiles{"threshold profiles", 0, limits.thresholdProfiles},
      synapseFormats{"synapse formats", 0, limits.synapseFormats} {}

Usage::Usage(const CoreLimits& limits, const Core& core)
    : Usage(limits, core.dendriteAccumCfg.delayBits) {
  compartments.need = std::ssize(core.cxCfg);
  inputAxons.need = std::ssize(core.synapseMap);
  outputAxons.need = std::ssize(core.spikeProbes);
  for (const DiscreteAxon& axon : core.discreteAxons) {
    outputAxons.need += axon.dstChipId == core.address.chipId ? 1 : 2;
  }
  for (const SynapseMap& axon : core.synapseMap) {
    const int64_t words = wordsOf(core, axon);
    synapseWords.need += words;
    longestAxon.need = std::max(longestAxon.need, words);
  }
  compartmentProfiles.need = std::ssize(core.cxProfileCfg);
  thresholdProfiles.need = std::ssize(core.vthProfileCfg);
  synapseFormats.need = std::ssize(core.synapseFmt);
}

mapping::Demand Usage::scarcest() const {
  return std::ranges::max(all(), {}, &mapping::Demand::load);
}

void check(const Configuration& configuration, const mapping::SourceMap& map) {
  Checker(configuration, map).run();
}

}  // namespace spk::loihi
