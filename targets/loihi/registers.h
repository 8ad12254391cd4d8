// What is loaded onto a board. The registers have their public names; docs/loihi.md lists them.
//
// Each row type names its fields and their ranges once, for the writer, the reader and the checker.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

#include "targets/loihi/chip.h"

namespace spk::loihi {

/// A weight or threshold of 1 is this much voltage.
constexpr int32_t kUnit = 64;
/// A decay of this much leaves nothing.
constexpr int32_t kFullDecay = 4096;
constexpr int32_t kMaxThreshold = (1 << 17) - 1;
constexpr int32_t kMaxWeight = (1 << 15) - 1;
constexpr int32_t kMaxBias = (1 << 12) - 1;
constexpr int32_t kMaxState = (1 << 23) - 1;

template <typename Row>
struct Field {
  std::string_view name;
  int32_t Row::*member;
  int32_t min = 0;
  int32_t max = std::numeric_limits<int32_t>::max();
};

// NOLINTNEXTLINE(bugprone-macro-parentheses): a member's name cannot be put in brackets.
#define SPK_FIELD(name, ...) \
  Field<Row> { #name, &Row::name, __VA_ARGS__ }
#define SPK_FIELDS(Type, ...)       \
  static constexpr auto fields() {  \
    using Row = Type;               \
    return std::array{__VA_ARGS__}; \
  }

struct Address {
  int32_t chipId, coreId;
  SPK_FIELDS(Address, SPK_FIELD(chipId), SPK_FIELD(coreId))
};

struct NumUpdates {
  int32_t numUpdates;  ///< Groups of four compartments.
  SPK_FIELDS(NumUpdates, SPK_FIELD(numUpdates))
};

struct DendriteAccumCfg {
  int32_t delayBits = kFewestDelayBits;
  SPK_FIELDS(DendriteAccumCfg, SPK_FIELD(delayBits, kFewestDelayBits, kMostDelayBits))
};

struct DendriteSharedCfg {
  int32_t dsOffset = 1, dmOffsets = 0, negVmLimit = 23, posVmLimit = 7;
  /// By default the noise is uniform on 1 … 256, and is added to the voltage.
  int32_t noiseExp0 = 7, noiseMantOffset0 = 2, noiseAtDendOrVm = 1;
  SPK_FIELDS(DendriteSharedCfg, SPK_FIELD(dsOffset, 0, 1), SPK_FIELD(dmOffsets, 0, 1),
             SPK_FIELD(negVmLimit, 0, 23), SPK_FIELD(posVmLimit, 0, 7), SPK_FIELD(noiseExp0, 7, 23),
             SPK_FIELD(noiseMantOffset0, -8, 7), SPK_FIELD(noiseAtDendOrVm, 1, 1))
};

struct CxProfileCfg {
  int32_t decayU = 0, decayV = 0, refractDelay = 1, enableNoise = 0, threshOp = 0, bapAction = 1;
  SPK_FIELDS(CxProfileCfg, SPK_FIELD(decayU, 0, kFullDecay - 1),
             SPK_FIELD(decayV, 0, kFullDecay - 1), SPK_FIELD(refractDelay, 1, 63),
             SPK_FIELD(enableNoise, 0, 1), SPK_FIELD(threshOp, 0, 0), SPK_FIELD(bapAction, 1, 1))
  auto operator<=>(const CxProfileCfg&) const = default;
};

struct VthProfileCfg {
  int32_t vth, useSomaVth;
  SPK_FIELDS(VthProfileCfg, SPK_FIELD(vth, 0, kMaxThreshold), SPK_FIELD(useSomaVth, 0, 1))
  bool operator==(const VthProfileCfg&) const = default;
};

struct CxCfg {
  int32_t bias, biasExp, cxProfile, vthProfile;
  SPK_FIELDS(CxCfg, SPK_FIELD(bias, -kMaxBias - 1, kMaxBias), SPK_FIELD(biasExp, 0, 7),
             SPK_FIELD(cxProfile, 0, 31), SPK_FIELD(vthProfile, 0, 7))
};

struct CxState {
  int32_t u, v;
  SPK_FIELDS(CxState, SPK_FIELD(u, -kMaxState - 1, kMaxState),
             SPK_FIELD(v, -kMaxState - 1, kMaxState))
};

/// Phase 2 lets a bias act without input.
struct CxMetaState {
  int32_t phase0 = 2, phase1 = 2, phase2 = 2, phase3 = 2;
  SPK_FIELDS(CxMetaState, SPK_FIELD(phase0, 2, 2), SPK_FIELD(phase1, 2, 2), SPK_FIELD(phase2, 2, 2),
             SPK_FIELD(phase3, 2, 2))
};

struct SomaState {
  int32_t vth;
  SPK_FIELDS(SomaState, SPK_FIELD(vth, 0, kMaxThreshold))
};

struct SynapseFmt {
  static constexpr int32_t kMixed = 1, kExcitatory = 2, kInhibitory = 3;
  int32_t wgtExp, wgtBits, dlyBits, idxBits, fanoutType, compression = 0, numSynapses = 63;
  SPK_FIELDS(SynapseFmt, SPK_FIELD(wgtExp, -8, 7), SPK_FIELD(wgtBits, 1, 7),
             SPK_FIELD(dlyBits, 0, 6), SPK_FIELD(idxBits, 1, 7),
             SPK_FIELD(fanoutType, kMixed, kInhibitory), SPK_FIELD(compression, 0, 0),
             SPK_FIELD(numSynapses, 63, 63))

  int weightWidth() const { return wgtBits == 7 ? 8 : wgtBits; }
  int indexWidth() const { return idxBits + 5; }
  int width() const { return weightWidth() + dlyBits + indexWidth(); }
  /// Every `Wgt` is a multiple of this.
  int32_t step() const { return 1 << ((fanoutType == kMixed ? 9 : 8) - weightWidth()); }
  /// In units.
  int32_t weightOf(int32_t wgt) const {
    return std::clamp(wgtExp < 0 ? wgt >> -wgtExp : wgt * (1 << wgtExp), -kMaxWeight, kMaxWeight);
  }
};

struct SynapseEntry {
  int32_t CIdx, Wgt, Dly, synFmtId;  ///< Formats are numbered from 1.
  SPK_FIELDS(SynapseEntry, SPK_FIELD(CIdx), SPK_FIELD(Wgt, -256, 255), SPK_FIELD(Dly, 0, 62),
             SPK_FIELD(synFmtId, 1, 15))
};

/// An input axon.
struct SynapseMap {
  int32_t synapsePtr, synapseLen;
  SPK_FIELDS(SynapseMap, SPK_FIELD(synapsePtr), SPK_FIELD(synapseLen))
};

/// An output axon.
struct DiscreteAxon {
  int32_t srcCxId, dstChipId, dstCoreId, dstSynMapId;
  SPK_FIELDS(DiscreteAxon, SPK_FIELD(srcCxId), SPK_FIELD(dstChipId), SPK_FIELD(dstCoreId),
             SPK_FIELD(dstSynMapId))
};

// The rest is for the host.

struct SpikeProbe {
  int32_t cxId;
  SPK_FIELDS(SpikeProbe, SPK_FIELD(cxId))
};

/// Which of the mapped network's neurons a compartment is, and which source neuron it is or serves.
struct Label {
  int32_t neuron, owner;
  SPK_FIELDS(Label, SPK_FIELD(neuron), SPK_FIELD(owner))
};

/// A compartment that fires by chance: n times in 256, if its bias is `neverBias` + n.
struct Coin {
  int32_t cxId, neverBias;
  SPK_FIELDS(Coin, SPK_FIELD(cxId), SPK_FIELD(neverBias, -kMaxBias - 1, kMaxBias))
};

/// Where the host writes one of the source map's registers. With x = `scale` times its value, a
/// `Wgt` gets the digits `mask` of max(x, 0) >> `shift`, and any other field gets `base` + x.
struct Slot {
  static constexpr int32_t kVth = 0, kBias = 1, kU = 2, kV = 3, kWgt = 4;
  int32_t registerId, field, index, scale = 1, base = 0, shift = 0, mask = 255;
  SPK_FIELDS(Slot, SPK_FIELD(registerId), SPK_FIELD(field, kVth, kWgt), SPK_FIELD(index),
             SPK_FIELD(scale, -kUnit, kUnit), SPK_FIELD(base, -kMaxBias - 1, kMaxBias),
             SPK_FIELD(shift, 0, 14), SPK_FIELD(mask, 0, 255))

  int32_t digitsOf(int64_t value) const {
    return std::max<int64_t>(scale * value, 0) >> shift & mask;
  }
};

/// The host sends each spike of an input neuron to this axon.
struct InputAxon {
  int32_t neuron, chipId, coreId, axonId;
  SPK_FIELDS(InputAxon, SPK_FIELD(neuron), SPK_FIELD(chipId), SPK_FIELD(coreId), SPK_FIELD(axonId))
};

/// Runs are laid side by side: each copy of the cores lies `stride` places after the one before.
struct Copies {
  int32_t count = 1, stride = 0;
  SPK_FIELDS(Copies, SPK_FIELD(count, 1), SPK_FIELD(stride))
};

#undef SPK_FIELDS
#undef SPK_FIELD

struct Core {
  Address address;
  NumUpdates numUpdates;
  DendriteAccumCfg dendriteAccumCfg;
  DendriteSharedCfg dendriteSharedCfg;
  std::vector<CxProfileCfg> cxProfileCfg;
  std::vector<VthProfileCfg> vthProfileCfg;
  std::vector<CxCfg> cxCfg;
  std::vector<CxState> cxState;
  std::vector<CxMetaState> cxMetaState;
  std::vector<SomaState> somaState;
  std::vector<SynapseFmt> synapseFmt;
  std::vector<SynapseEntry> synapses;
  std::vector<SynapseMap> synapseMap;
  std::vector<DiscreteAxon> discreteAxons;
  std::vector<SpikeProbe> spikeProbes;
  std::vector<Label> labels;
  std::vector<Coin> coins;
  std::vector<Slot> slots;

  const SynapseFmt& formatOf(const SynapseEntry& synapse) const {
    return synapseFmt[synapse.synFmtId - 1];
  }
  int32_t thresholdOf(size_t cx) const {
    const VthProfileCfg& profile = vthProfileCfg[cxCfg[cx].vthProfile];
    return profile.useSomaVth ? somaState[cx].vth : profile.vth;
  }
};

/// Calls `visit` with the name of each of a core's parts, and that row or vector of rows.
template <typename SomeCore, typename Visit>
void forEachPart(SomeCore& core, Visit visit) {
  visit("address", core.address);
  visit("numUpdates", core.numUpdates);
  visit("dendriteAccumCfg", core.dendriteAccumCfg);
  visit("dendriteSharedCfg", core.dendriteSharedCfg);
  visit("cxProfileCfg", core.cxProfileCfg);
  visit("vthProfileCfg", core.vthProfileCfg);
  visit("cxCfg", core.cxCfg);
  visit("cxState", core.cxState);
  visit("cxMetaState", core.cxMetaState);
  visit("somaState", core.somaState);
  visit("synapseFmt", core.synapseFmt);
  visit("synapses", core.synapses);
  visit("synapseMap", core.synapseMap);
  visit("discreteAxons", core.discreteAxons);
  visit("spikeProbes", core.spikeProbes);
  visit("labels", core.labels);
  visit("coins", core.coins);
  visit("slots", core.slots);
}

struct Configuration {
  Chip chip;
  std::vector<Core> cores;  ///< In order of place.
  std::vector<InputAxon> inputs;
  Copies copies;

  int placeOf(int32_t chipId, int32_t coreId) const {
    return chipId * chip.board.coresPerChip() + coreId;
  }
  int placeOf(const Core& core) const { return placeOf(core.address.chipId, core.address.coreId); }
  /// The index of the core at each place up to the last in use; −1 for an empty place.
  std::vector<int> coresByPlace() const {
    std::vector<int> indices(cores.empty() ? 0 : placeOf(cores.back()) + 1, -1);
    for (size_t index = 0; index < cores.size(); ++index) indices[placeOf(cores[index])] = index;
    return indices;
  }
};

}  // namespace spk::loihi
