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
      outgoing_(network_.outgoing()),
      compartments_(mapping, incoming_, chip.core),
      synapses_(network_, incoming_, chip.core, std::move(digits)),
      bundles_(network_.neurons.size()) {}

size_t Layout::safeFanOut() const {
  // Room for a probe, and for the synapses that no splitter can take.
  constexpr size_t kReserve = 3;
  constexpr size_t kLeast = 8;
  const size_t axons = chip_.core.outputAxons / 2 / synapses_.mostPooledPieces();
  return std::max(axons, kLeast + kReserve) - kReserve;
}

double Layout::shareOf(NeuronId neuron) const {
  double bits = 0;
  for (const SynapseId synapse : incoming_[neuron]) {
    if (synapses_.isPooled(synapse)) continue;
    for (const Piece piece : synapses_.piecesOf(synapse)) {
      bits += synapses_.formatOf(piece.format, 1).width();
    }
  }
  return std::max({1.0 / chip_.core.compartmentsWith(delayBits_),
                   bits / 64 / chip_.core.synapseWords,
                   1.0 * synapses_.pooledAxons(neuron) / chip_.core.inputAxons});
}

int64_t Layout::axonsFor(const Bundle& bundle) const {
  return (bundle.pieces + synapses_.piecesInAxon() - 1) / synapses_.piecesInAxon();
}

Demand Layout::demandOf(std::span<const NeuronId> members, std::span<const CoreId> coreOf) {
  Usage usage(chip_.core, delayBits_);
  usage.compartments.need = std::ssize(members);
  for (const NeuronId member : members) usage.outputAxons.need += outputEntries(member, coreOf);

  for (const NeuronId member : members) {
    usage.inputAxons.need += synapses_.pooledAxons(member);
    usage.synapseWords.need += synapses_.pooledAxons(member);
    for (const SynapseId synapse : incoming_[member]) {
      if (synapses_.isPooled(synapse)) continue;
      const NeuronId sender = network_.synapses[synapse].pre;
      for (const Piece piece : synapses_.piecesOf(synapse)) {
        Bundle& bundle = bundles_[sender];
        if (bundle.pieces++ == 0) touched_.push_back(sender);
        bundle.bits += synapses_.formatOf(piece.format, members.size()).width();
        bundle.formats |= 1U << piece.format;
      }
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
  for (const SynapseId synapse : outgoing_[sender]) {
    const CoreId core = coreOf[network_.synapses[synapse].post];
    const auto pieces = std::ssize(synapses_.piecesOf(synapse));
    if (core == kNoCore || pieces == 0) continue;
    if (synapses_.isPooled(synapse)) {
      entries += pieces * entriesTo(core);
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
