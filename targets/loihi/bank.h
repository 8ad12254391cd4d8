// Loihi's compartment, bit for bit, for a bank of them at once.
#pragma once

#include <array>
#include <cstdint>

namespace spk::loihi {

constexpr uint32_t kBankSize = 16;

/// A number for each compartment of a bank.
struct alignas(64) Column : std::array<int32_t, kBankSize> {};

struct BankRegisters {
  Column bias;
  Column threshold;
  Column keepU;  ///< Out of kFullDecay.
  Column keepV;
  Column refractoryTicks;
};

struct BankState {
  Column u;
  Column v;
  Column refractory;
  Column clamped;  ///< Not 0 once an integrator's v is higher than it should be.
};

struct VoltageLimits {
  int32_t lowest;
  int32_t highest;
};

/// Each mask has a bit for each compartment.
struct BankOutcome {
  uint16_t fired = 0;
  uint16_t wrapped = 0;  ///< In a way that changed its spike, or may change a later one.
  uint8_t active = 0;    ///< How many had a voltage, a bias or input.
  bool settled = true;   ///< Whether more ticks without input would all be like this one.
};

/// Runs one tick. It takes the arrivals, which are in units, and leaves zeros.
using BankUpdate = BankOutcome (*)(const BankRegisters& registers, BankState& state,
                                   Column& arrivals, const Column& noise, VoltageLimits limits);

/// For the widest vectors that this processor has.
BankUpdate bestBankUpdate();

}  // namespace spk::loihi
