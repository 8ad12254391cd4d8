// How a mapped synapse becomes synapses of the chip, and which input axon they belong to.
//
// A weight is an 8-bit mantissa with an exponent, and one that has more digits becomes two pieces.
// Signs have formats of their own, as a mixed format would lose the lowest bit. There are never
// more formats than a core holds, so they set no limit to a partition.
//
// A sender has one input axon on each core that it reaches, or several if its synapses are too
// many for one. A neuron with more senders than a core has axons is *pooled*: it has one axon for
// each weight and delay, shared by all who send with those. If there are too many such pairs, each
// weight is sent as one message for each of its binary digits.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include "targets/loihi/hubs.h"

namespace spk::loihi {

/// One of the chip's synapses, without its ends.
struct Piece {
  uint8_t format;  ///< Twice the exponent, plus one if it inhibits.
  uint8_t mantissa;

  int exponent() const { return format / 2; }
  bool inhibits() const { return format % 2 == 1; }
};
using Pieces = llvm::SmallVector<Piece, 16>;

constexpr int kFormats = 16;

class Synapses {
 public:
  Synapses(const mapping::ChipNetwork& network, const mapping::Lists<SynapseId>& incoming,
           const CoreLimits& limits, Digits digits);

  bool isTunable(SynapseId synapse) const {
    return network_.find(mapping::Register::Field::Weight, synapse) || digits_.count(synapse) > 0;
  }
  /// A tunable weight has a piece for each sign and group of digits that it may need.
  Pieces piecesOf(SynapseId synapse) const;
  /// Whether each of its pieces goes to an axon that is shared with other senders.
  bool isPooled(SynapseId synapse) const {
    return pooling_[network_.synapses[synapse].post] != Pooling::None && !isTunable(synapse);
  }
  /// The shared axons of a neuron; 0 if it is not pooled.
  int64_t pooledAxons(NeuronId neuron) const { return pooledAxons_.lookup(neuron); }
  /// The most pieces that a pooled synapse has; at least 1.
  size_t mostPooledPieces() const { return mostPooledPieces_; }
  /// As many as fit an axon, whatever their formats.
  int64_t piecesInAxon() const { return piecesInAxon_; }

  /// For a core with this many compartments.
  SynapseFmt formatOf(uint8_t format, size_t compartments) const;
  /// The host's slot for a piece of a tunable weight.
  Slot slotOf(SynapseId synapse, Piece piece, int32_t index) const;

 private:
  enum class Pooling : uint8_t { None, ByWeight, ByDigit };

  Piece highestPiece(int64_t weight) const;
  void pool(NeuronId neuron, std::span<const SynapseId> incoming, int64_t mostAxons);

  const mapping::ChipNetwork& network_;
  Digits digits_;
  llvm::SmallVector<int, 8> exponents_;
  std::vector<Pooling> pooling_;
  llvm::DenseMap<uint32_t, int64_t> pooledAxons_;
  size_t mostPooledPieces_ = 1;
  std::array<int, kFormats> weightWidths_{};
  int delayWidth_ = 0;
  int64_t piecesInAxon_ = 1;
};

}  // namespace spk::loihi
