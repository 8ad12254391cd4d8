// Writes the registers of a partitioned and placed network.
#include <algorithm>
#include <numeric>

#include "targets/loihi/layout.h"

namespace spk::loihi {
namespace {

using namespace mapping;

/// A piece on its way into a core's synapse memory.
struct Arrival {
  bool pooled;
  NeuronId sender;
  int32_t cx;
  int32_t dly;
  Piece piece;
  SynapseId synapse;

  /// Equal for those that may share an axon.
  uint64_t axonKey() const {
    if (!pooled) return sender;
    return uint64_t{1} << 63 | uint64_t(cx) << 32 | dly << 16 | piece.format << 8 | piece.mantissa;
  }
  auto order() const { return std::tuple(axonKey(), piece.format, cx, synapse, piece.mantissa); }
};

/// Where a neuron's compartment is.
struct Home {
  uint32_t core;
  int32_t cx;
};

class Wiring {
 public:
  Wiring(const ChipNetwork& network, const Synapses& synapses, Configuration& configuration)
      : network_(network),
        synapses_(synapses),
        configuration_(configuration),
        homes_(network.neurons.size()) {
    for (uint32_t index = 0; index < configuration.cores.size(); ++index) {
      int32_t cx = 0;
      for (const Label label : configuration.cores[index].labels)
        homes_[label.neuron] = {index, cx++};
    }
  }

  /// Gives a core its synapses and input axons, and their senders the output axons.
  void wire(Core& core, const Lists<SynapseId>& incoming) {
    gather(core, incoming);
    formatIds_ = {};
    const Arrival* first = nullptr;
    for (const Arrival& arrival : arrivals_) {
      const bool opens = !first || arrival.axonKey() != first->axonKey() ||
                         (!arrival.pooled && &arrival - first == synapses_.piecesInAxon());
      if (opens) {
        first = &arrival;
        core.synapseMap.push_back({static_cast<int32_t>(core.synapses.size()), 0});
      }
      if (opens || !arrival.pooled) addSynapse(core, arrival);
      if (opens || arrival.pooled) addOutputAxon(arrival.sender, core);
    }
  }

 private:
  void gather(const Core& core, const Lists<SynapseId>& incoming) {
    arrivals_.clear();
    for (const auto [neuron, owner] : core.labels) {
      for (const SynapseId id : incoming[neuron]) {
        const ChipSynapse& synapse = network_.synapses[id];
        for (const Piece piece : synapses_.piecesOf(id)) {
          arrivals_.push_back({synapses_.isPooled(id), synapse.pre, homes_[neuron].cx,
                               static_cast<int32_t>(synapse.delay - 1), piece, id});
        }
      }
    }
    std::ranges::sort(arrivals_, {}, &Arrival::order);
  }

  void addSynapse(Core& core, const Arrival& arrival) {
    const Piece piece = arrival.piece;
    int32_t& formatId = formatIds_.at(piece.format);
    if (formatId == 0) {
      core.synapseFmt.push_back(synapses_.formatOf(piece.format, core.cxCfg.size()));
      formatId = static_cast<int32_t>(core.synapseFmt.size());
    }
    if (synapses_.isTunable(arrival.synapse)) {
      core.slots.push_back(synapses_.slotOf(arrival.synapse, piece, core.synapses.size()));
    }
    const int32_t wgt = piece.mantissa * core.synapseFmt[formatId - 1].step();
    core.synapses.push_back({arrival.cx, piece.inhibits() ? -wgt : wgt, arrival.dly, formatId});
    ++core.synapseMap.back().synapseLen;
    while (arrival.dly >=
           configuration_.chip.core.longestDelayWith(core.dendriteAccumCfg.delayBits)) {
      ++core.dendriteAccumCfg.delayBits;
    }
  }

  /// Leads to the core's latest input axon.
  void addOutputAxon(NeuronId sender, const Core& core) {
    const auto [chipId, coreId] = core.address;
    const auto axon = static_cast<int32_t>(core.synapseMap.size() - 1);
    if (network_.neurons[sender].isInput()) {
      configuration_.inputs.push_back({static_cast<int32_t>(sender), chipId, coreId, axon});
    } else {
      const Home home = homes_[sender];
      configuration_.cores[home.core].discreteAxons.push_back({home.cx, chipId, coreId, axon});
    }
  }

  const ChipNetwork& network_;
  const Synapses& synapses_;
  Configuration& configuration_;
  Buffer<Home> homes_;
  std::vector<Arrival> arrivals_;
  std::array<int32_t, kFormats> formatIds_{};  ///< On the core at hand; 0 if it has no use for one.
};

}  // namespace

Configuration Layout::configure(const Partition& partition, std::span<const int> places) const {
  std::vector<uint32_t> order(partition.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](uint32_t core) { return places[core]; });

  Configuration configuration{chip_};
  for (const uint32_t id : order) {
    Core& core = configuration.cores.emplace_back();
    core.address = {chip_.board.chipOf(places[id]), places[id] % chip_.board.coresPerChip()};
    compartments_.configure(partition.members[id], core);
    for (int32_t cx = 0; cx < std::ssize(core.labels); ++cx) {
      if (isProbed(partition.members[id][cx])) core.spikeProbes.push_back({cx});
    }
  }
  Wiring wiring(network_, synapses_, configuration);
  for (Core& core : configuration.cores) wiring.wire(core, incoming_);
  for (Core& core : configuration.cores) {
    std::ranges::stable_sort(core.discreteAxons, {}, &DiscreteAxon::srcCxId);
  }
  return configuration;
}

}  // namespace spk::loihi
