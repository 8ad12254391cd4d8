// The dynamics of some consecutive cores.
//
// The chip sweeps every compartment at every tick. Here a bank that has settled is skipped until
// something arrives for it.
#pragma once

#include "runtime/engine/draw.h"
#include "runtime/engine/kernel.h"
#include "targets/loihi/circuit.h"

namespace spk::loihi {

enum class Overflow : uint8_t {
  Stops,  ///< Throws mapping::OutOfRange at a wrap or clamp that may change a spike.
  Wraps,  ///< Goes on, as the chip does.
};

/// A core's active compartments: those with a voltage, a bias or input.
struct Activity {
  Tick updatedAt = -1;
  int32_t latest = 0;   ///< At that tick.
  int32_t lasting = 0;  ///< At each tick since.
  double earlier = 0;   ///< Summed over the ticks before it.

  int32_t at(Tick tick) const { return tick == updatedAt ? latest : lasting; }
  /// Summed over the ticks before one that is not before the update.
  double before(Tick tick) const {
    if (tick == updatedAt) return earlier;
    return earlier + latest + static_cast<double>(tick - updatedAt - 1) * lasting;
  }
};

class Cores final : public Kernel {
 public:
  /// Runs the cores from `first` to before `end`, and keeps their `activity` up.
  Cores(const Circuit& circuit, uint32_t first, uint32_t end, std::span<Activity> activity,
        Overflow overflow);

  void reset(const RunKey& key) override;
  Tick nextEvent(Tick now) override;
  /// The list is sorted.
  std::span<const NeuronId> update(Tick tick) override;
  void send(Tick tick, std::span<const NeuronId> senders) override;

  bool holds(uint32_t compartment) const {
    return compartment - first_ < states_.size() * kBankSize;
  }
  /// Has a compartment's bank updated at a tick.
  void wake(uint32_t compartment, Tick tick);
  /// After the tick before `now`.
  CxState state(uint32_t compartment, Tick now) const;
  bool wasClamped(uint32_t compartment) const {
    return at(states_, &BankState::clamped, compartment - first_) != 0;
  }
  /// Uniform on 0 … 255.
  int32_t randomByte(uint32_t compartment, Tick tick) const;

 private:
  void deliver(std::span<const Contact> contacts, Tick tick);
  void listDueBanks(Tick tick);
  void drawNoise(uint32_t bank, Tick tick);
  void takeOutcomes(Tick tick);
  void takeSpikes(uint32_t bank, BankOutcome outcome, Tick tick);
  bool isCoin(uint32_t compartment) const;
  void refuse(uint32_t compartment, Tick tick, std::string_view cause) const;

  const Circuit& circuit_;
  uint32_t firstCore_;
  uint32_t first_;  ///< Compartment.
  std::span<Activity> activity_;
  Overflow overflow_;
  BankUpdate update_ = bestBankUpdate();
  DrawKey key_{};

  // For each bank.
  std::span<const BankTraits> traits_;
  Buffer<BankState> states_;
  std::vector<uint8_t> lasting_;
  bool anyNoisy_;

  // Of the last update.
  Tick updatedAt_ = 0;
  std::vector<uint32_t> dueBanks_;
  std::vector<BankOutcome> outcomes_;
  std::vector<uint32_t> eventful_;  ///< Those outcomes that have a spike or a wrap.
  std::vector<NeuronId> fired_;

  // Rings with a row for each coming tick, modulo their length, and in it an entry for each bank.
  Tick ringMask_;
  size_t rowLength_;
  Buffer<Column> arrivals_;
  Buffer<uint8_t> due_;
  uint64_t pending_ = 0;  ///< A bit for each coming tick, modulo 64, at which a bank is due.
};

}  // namespace spk::loihi
