// What a set of neurons needs of a core. It is never less than `configure` goes on to use.
#include "targets/loihi/layout.h"

#include <bit>

#include "targets/loihi/limits.h"

namespace spk::loihi {

using namespace mapping;

Layout::Layout(const Mapping& mapping, const Chip& chip, int delayBits, std::vector<bool> probed,
               Digits digits)
    : network_(mapping.network),
      chip_(chip),
      delayBits_(delayBits),
      probed_(std::move(probed)),
      incoming_(network_.incoming()),
      compartments_(mapping, incoming_, chip.core),
      synapses_(network_, incoming_, chip.core, std::move(digits)),
      bundles_(network_.neurons.size()) {
  listEnds();
}

void Layout::listEnds() {
  Buffer<Outlet> outletOf(network_.synapses.size());
  for (uint32_t neuron = 0; neuron < incoming_.size(); ++neuron) {
    for (const SynapseId synapse : incoming_[neuron]) {
      const Pieces pieces = synapses_.piecesOf(synapse);
      const bool pooled = synapses_.isPooled(synapse);
      outletOf[synapse] = {NeuronId{neuron}, static_cast<uint8_t>(pieces.size()), pooled};
      if (pooled) continue;
      for (const Piece piece : pieces) inlets_.add({network_.synapses[synapse].pre, piece.format});
    }
    inlets_.endList();
  }
  const Lists<SynapseId> outgoing = network_.outgoing();
  for (uint32_t neuron = 0; neuron < outgoing.size(); ++neuron) {
    for (const SynapseId synapse : outgoing[neuron]) {
      if (outletOf[synapse].pieces > 0) outlets_.add(outletOf[synapse]);
    }
    outlets_.endList();
  }
}

size_t Layout::safeFanOut() const {
  // Room for a probe, and for the synapses that no splitter can take.
  constexpr size_t kReserve = 3;
  constexpr size_t kLeast = 8;
  const size_t axons = chip_.core.outputAxons / 2 / synapses_.mostPooledPieces();
  return std::max(axons, kLeast + kReserve) - kReserve;
}

double Layout::shareOf(NeuronId neuron) const {
  double bits = 0;
  for (const Inlet inlet : inlets_[neuron]) bits += synapses_.formatOf(inlet.format, 1).width();
  return std::max({1.0 / chip_.core.compartmentsWith(delayBits_),
                   bits / 64 / chip_.core.synapseWords,
                   1.0 * synapses_.pooledAxons(neuron) / chip_.core.inputAxons});
}

int64_t Layout::axonsFor(const Bundle& bundle) const {
  if (bundle.pieces <= synapses_.piecesInAxon()) return 1;  // Spares a division.
  return (bundle.pieces + synapses_.piecesInAxon() - 1) / synapses_.piecesInAxon();
}

Demand Layout::demandOf(std::span<const NeuronId> members, std::span<const CoreId> coreOf) {
  Usage usage(chip_.core, delayBits_);
  usage.compartments.need = std::ssize(members);
  for (const NeuronId member : members) usage.outputAxons.need += outputEntries(member, coreOf);

  std::array<int, kFormats> widths{};
  for (int format = 0; format < kFormats; ++format) {
    widths[format] = synapses_.formatOf(format, members.size()).width();
  }
  for (const NeuronId member : members) {
    usage.inputAxons.need += synapses_.pooledAxons(member);
    usage.synapseWords.need += synapses_.pooledAxons(member);
    for (const auto [sender, format] : inlets_[member]) {
      Bundle& bundle = bundles_[sender];
      if (bundle.pieces++ == 0) touched_.push_back(sender);
      bundle.bits += widths[format];
      bundle.formats |= 1U << format;
    }
  }
  for (const uint32_t sender : touched_) {
    const Bundle bundle = std::exchange(bundles_[sender], {});
    const int64_t axons = axonsFor(bundle);
    const int64_t entries =
        std::popcount(bundle.formats) + bundle.pieces / kSynapsesInEntry + axons - 1;
    usage.inputAxons.need += axons;
    usage.synapseWords.need += wordsFor(bundle.bits + entries * kEntryHeaderBits) + 2 * (axons - 1);
  }
  touched_.clear();
  return usage.scarcest();
}

int64_t Layout::outputEntries(NeuronId sender, std::span<const CoreId> coreOf) {
  const auto entriesTo = [&](CoreId core) {
    return core == coreOf[sender] ? 1 : entriesToOtherCore_;
  };
  int64_t entries = isProbed(sender) ? 1 : 0;
  for (const auto [target, pieces, pooled] : outlets_[sender]) {
    const CoreId core = coreOf[target];
    if (core == kNoCore) continue;
    if (pooled) {
      entries += int64_t{pieces} * entriesTo(core);
      continue;
    }
    if (bundles_[core].pieces == 0) touched_.push_back(core);
    bundles_[core].pieces += pieces;
  }
  for (const uint32_t core : touched_) {
    entries += axonsFor(std::exchange(bundles_[core], {})) * entriesTo(CoreId{core});
  }
  touched_.clear();
  return entries;
}

}  // namespace spk::loihi
