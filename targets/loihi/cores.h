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

class Cores final : public Kernel {
 public:
  /// Runs the cores from `first` to before `end`, and counts their active compartments in `active`.
  Cores(const Circuit& circuit, uint32_t first, uint32_t end, std::span<int32_t> active,
        Overflow overflow);

  void reset(const RunKey& key) override;
  Tick nextEvent(Tick now) override;
  /// The list is sorted.
  std::span<const NeuronId> update(Tick tick) override;
  void send(Tick tick, std::span<const NeuronId> senders) override;

  bool holds(uint32_t compartment) const { return compartment - first_ < states_.size() * kBankSize; }
  /// Has a compartment's bank updated at a tick.
  void wake(uint32_t compartment, Tick tick);
  int32_t read(Column BankState::*column, uint32_t compartment) const {
    return at(states_, column, compartment - first_);
  }
  /// Uniform on 0 … 255.
  int32_t randomByte(uint32_t compartment, Tick tick) const;

 private:
  /// A core's shared settings.
  struct Shared {
    VoltageLimits limits;
    int32_t leastNoise;
    int32_t noiseStep;
  };

  void deliver(std::span<const Contact> contacts, Tick tick);
  void updateBank(uint32_t bank, Tick tick);
  bool drawNoise(uint32_t bank, const Column& arrivals, Tick tick, Column& noise) const;
  void refuse(uint32_t compartment, Tick tick, std::string_view cause) const;

  const Circuit& circuit_;
  uint32_t firstCore_;
  uint32_t first_;  ///< Compartment.
  std::span<int32_t> active_;
  Overflow overflow_;
  BankUpdate update_ = bestBankUpdate();
  std::vector<Shared> shared_;
  DrawKey key_{};

  Buffer<BankState> states_;
  std::vector<uint8_t> activeInBank_;
  std::vector<NeuronId> fired_;

  // Rings with a row for each coming tick, modulo their length, and in it an entry for each bank.
  Tick ringMask_;
  size_t rowLength_;
  Buffer<Column> arrivals_;
  Buffer<uint8_t> due_;
  uint64_t pending_ = 0;  ///< A bit for each coming tick, modulo 64, at which a bank is due.
};

}  // namespace spk::loihi
