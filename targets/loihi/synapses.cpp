#include "targets/loihi/synapses.h"

#include <algorithm>
#include <bit>
#include <set>

#include "targets/loihi/compartments.h"
#include "targets/loihi/limits.h"

namespace spk::loihi {
namespace {

using namespace mapping;

constexpr int kTopExponent = 7;
constexpr int kMostMantissa = 255;
constexpr int kLowDigits = (1 << kTopExponent) - 1;

int widthOf(uint64_t value) { return static_cast<int>(std::bit_width(value)); }

}  // namespace

Synapses::Synapses(const ChipNetwork& network, const Lists<SynapseId>& incoming,
                   const CoreLimits& limits, Digits digits)
    : network_(network), digits_(std::move(digits)), pooling_(network.neurons.size()) {
  const int exponents = limits.synapseFormats / 2;
  for (int index = 0; index < exponents; ++index) {
    exponents_.push_back(index * kTopExponent / (exponents - 1));
  }

  const int64_t mostAxons = limits.mostSenders();
  for (uint32_t id = 0; id < incoming.size(); ++id) {
    if (std::ssize(incoming[id]) > mostAxons) pool(NeuronId{id}, incoming[id], mostAxons);
    for (const SynapseId synapse : incoming[id]) {
      delayWidth_ = std::max(delayWidth_, widthOf(network.synapses[synapse].delay - 1));
      const bool tunable = isTunable(synapse);
      for (const Piece piece : piecesOf(synapse)) {
        int& width = weightWidths_.at(piece.format);
        width = std::max(width, tunable ? 8 : widthOf(piece.mantissa));
      }
    }
  }

  int widest = 1;
  int formats = 0;
  for (int format = 0; format < kFormats; ++format) {
    if (weightWidths_.at(format) == 0) continue;
    widest = std::max(widest, formatOf(format, limits.compartments).width());
    ++formats;
  }
  const auto fit = [&](int64_t pieces) {
    const int64_t entries = std::min(pieces, formats + pieces / kSynapsesInEntry);
    return pieces * widest + entries * kEntryHeaderBits <= (limits.wordsPerAxon - 1) * int64_t{64};
  };
  for (int64_t step = 1 << 30; step > 0; step /= 2)
    piecesInAxon_ += fit(piecesInAxon_ + step) ? step : 0;
}

void Synapses::pool(NeuronId neuron, std::span<const SynapseId> incoming, int64_t mostAxons) {
  for (const Pooling way : {Pooling::ByWeight, Pooling::ByDigit}) {
    pooling_[neuron] = way;
    std::set<std::tuple<uint8_t, uint8_t, Tick>> axons;
    for (const SynapseId synapse : incoming) {
      if (!isPooled(synapse)) continue;
      const Pieces pieces = piecesOf(synapse);
      mostPooledPieces_ = std::max(mostPooledPieces_, pieces.size());
      for (const auto [format, mantissa] : pieces) {
        axons.emplace(format, mantissa, network_.synapses[synapse].delay);
      }
    }
    pooledAxons_[neuron] = std::ssize(axons);
    if (std::ssize(axons) <= mostAxons) return;
  }
}

Piece Synapses::highestPiece(int64_t weight) const {
  const int64_t size = std::abs(weight);
  const int exponent = *std::ranges::find_if(exponents_, [&](int shift) {
    return size >> shift <= kMostMantissa || shift == kTopExponent;
  });
  return {static_cast<uint8_t>(2 * exponent + (weight < 0)),
          static_cast<uint8_t>(size >> exponent)};
}

Pieces Synapses::piecesOf(SynapseId id) const {
  if (const auto digit = digits_.find(id); digit != digits_.end())
    return {{0, digit->second.value}};
  const ChipSynapse& synapse = network_.synapses[id];
  const int32_t gain = gainOf(network_, synapse.post);
  Pieces pieces;
  if (isTunable(id)) {
    const auto [low, high] = network_.weightRange(id);
    for (const int inhibits : {0, 1}) {
      const int64_t largest = gain * (inhibits ? -low : high);
      if (largest > kMostMantissa)
        pieces.push_back({static_cast<uint8_t>(2 * kTopExponent + inhibits)});
      if (largest > 0) pieces.push_back({static_cast<uint8_t>(inhibits)});
    }
    for (Piece& piece : pieces) piece.mantissa = slotOf(id, piece, 0).digitsOf(synapse.weight);
    return pieces;
  }
  const int64_t sign = synapse.weight < 0 ? -1 : 1;
  for (uint64_t rest = gain * std::abs(synapse.weight); rest > 0;) {
    const uint64_t digits =
        pooling_[synapse.post] == Pooling::ByDigit ? std::bit_floor(rest) : rest;
    pieces.push_back(highestPiece(sign * static_cast<int64_t>(digits)));
    rest -= uint64_t{pieces.back().mantissa} << pieces.back().exponent();
  }
  return pieces;
}

Slot Synapses::slotOf(SynapseId synapse, Piece piece, int32_t index) const {
  if (const auto digit = digits_.find(synapse); digit != digits_.end()) {
    Slot slot = digit->second.slot;
    slot.index = index;
    return slot;
  }
  const Register& weight = *network_.find(Register::Field::Weight, synapse);
  const int32_t scale =
      gainOf(network_, network_.synapses[synapse].post) * (piece.inhibits() ? -1 : 1);
  const bool hasTwo = std::max(scale * weight.range.low, scale * weight.range.high) > kMostMantissa;
  return {.registerId = static_cast<int32_t>(&weight - network_.registers().data()),
          .field = Slot::kWgt,
          .index = index,
          .scale = scale,
          .shift = piece.exponent(),
          .mask = hasTwo && piece.exponent() == 0 ? kLowDigits : kMostMantissa};
}

SynapseFmt Synapses::formatOf(uint8_t format, size_t compartments) const {
  // A format with few bits keeps a mantissa's highest, and none has 7.
  const int width = weightWidths_.at(format) >= 7 ? 8 : weightWidths_.at(format);
  const Piece piece{format};
  return {.wgtExp = piece.exponent() - (8 - width),
          .wgtBits = std::min(width, 7),
          .dlyBits = delayWidth_,
          .idxBits = std::max(widthOf(compartments - 1), 6) - 5,
          .fanoutType = piece.inhibits() ? SynapseFmt::kInhibitory : SynapseFmt::kExcitatory};
}

}  // namespace spk::loihi
