// Loihi's compartment, bit for bit, for a bank of them at once.
#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace spk::loihi {

constexpr uint32_t kBankSize = 16;

/// A number for each compartment of a bank.
struct alignas(64) Column : std::array<int32_t, kBankSize> {};

struct BankRegisters {
  Column bias;
  Column threshold;
  Column keepV;  ///< Out of kFullDecay.
  Column keepU;
  Column refractoryTicks;
};

struct BankState {
  Column u;
  Column v;
  Column noise;
  Column refractory;
  Column clamped;  ///< Not 0 once an integrator's v is higher than it should be.
};

/// What holds for a whole bank. Here and below, a mask has a bit for each compartment.
struct BankTraits {
  uint32_t core;
  int32_t lowestVoltage;
  int32_t highestVoltage;
  uint16_t noisy = 0;
  /// No u is kept, none is refractory, and each v is kept whole or all but lost. Such a bank is
  /// left alone as soon as its v has settled, so its u is that of its last update.
  bool plain = true;
};

struct BankOutcome {
  uint16_t fired = 0;
  uint16_t wrapped = 0;  ///< In a way that changed its spike, or may change a later one.
  uint8_t active = 0;    ///< How many had a voltage, a bias or input.
  uint8_t lasting = 0;   ///< How many are left with a voltage or a bias.
  bool settled = true;   ///< Whether more ticks without input would change nothing.
};

/// Arrays with an entry for each bank.
struct Banks {
  const BankTraits* traits;
  const BankRegisters* registers;
  BankState* states;
  Column* arrivals;  ///< In units. An update takes them, and leaves zeros.
};

/// Runs one tick of the banks that are due, and gives an outcome for each of those.
using BankUpdate = void (*)(Banks banks, std::span<const uint32_t> due, BankOutcome* outcomes);

/// For the widest vectors that this processor has.
BankUpdate bestBankUpdate();

}  // namespace spk::loihi
