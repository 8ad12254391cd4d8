// A mapped network on Loihi's cores: what a set of neurons would need, and then their registers.
#pragma once

#include "targets/loihi/compartments.h"
#include "targets/loihi/synapses.h"
#include "targets/mapping/partition.h"

namespace spk::loihi {

class Layout final : public mapping::Capacity {
 public:
  /// Assumes all the shared passes, with delays for `delayBits`. `probed` marks source neurons.
  Layout(const mapping::Mapping& mapping, const Chip& chip, int delayBits, std::vector<bool> probed,
         Digits digits);

  /// Makes room for every axon to another core to lead to another chip too.
  void expectOtherChips() { entriesToOtherCore_ = 2; }
  /// The largest fan-out that fits a core whatever the partition.
  size_t safeFanOut() const;

  uint32_t kindOf(NeuronId neuron) const override { return compartments_.kindOf(neuron); }
  double shareOf(NeuronId neuron) const override;
  mapping::Demand demandOf(std::span<const NeuronId> members,
                           std::span<const mapping::CoreId> coreOf) override;

  Configuration configure(const mapping::Partition& partition, std::span<const int> places) const;

 private:
  /// Pieces that share an input axon, as far as it has room.
  struct Bundle {
    int64_t pieces = 0;
    int64_t bits = 0;
    uint32_t formats = 0;  ///< A bit for each.
  };

  // The partitioner measures each core many times, so these are worked out once.
  struct Inlet {  ///< A piece that is not pooled.
    NeuronId sender;
    uint8_t format;
  };
  struct Outlet {  ///< A synapse that has pieces.
    NeuronId target;
    uint8_t pieces;
    bool pooled;
  };

  void listEnds();
  bool isProbed(NeuronId neuron) const { return neuron < probed_.size() && probed_[neuron]; }
  int64_t axonsFor(const Bundle& bundle) const;
  int64_t outputEntries(NeuronId sender, std::span<const mapping::CoreId> coreOf);

  const mapping::ChipNetwork& network_;
  const Chip& chip_;
  int delayBits_;
  std::vector<bool> probed_;
  mapping::Lists<SynapseId> incoming_;
  Compartments compartments_;
  Synapses synapses_;
  mapping::Lists<Inlet> inlets_;
  mapping::Lists<Outlet> outlets_;
  int entriesToOtherCore_ = 1;

  // Scratch, which is all zero between uses.
  std::vector<Bundle> bundles_;  ///< By sender, or by the core they go to.
  std::vector<uint32_t> touched_;
};

}  // namespace spk::loihi
