// A configuration, decoded for running. Compartments are numbered through all the cores, each of
// which starts a new bank.
#pragma once

#include "targets/loihi/bank.h"
#include "targets/loihi/registers.h"
#include "targets/mapping/lists.h"

namespace spk::loihi {

struct Contact {
  uint32_t compartment;
  int16_t weight;  ///< In units.
  uint16_t delay;  ///< In ticks.
};

/// This many contacts can be read from the start of any axon.
constexpr uint32_t kShortAxon = 16;

/// One message of a spike.
struct Route {
  uint32_t core;
  uint32_t firstContact;
  uint32_t contacts;
};

struct Circuit {
  /// The configuration has been checked. `neurons` counts the mapped network's.
  Circuit(const Configuration& configuration, uint32_t neurons);

  const Configuration& configuration;
  /// For each core, and one more for the end.
  std::vector<uint32_t> firstCompartment = {0};

  std::vector<BankTraits> banks;
  Buffer<BankRegisters> registers;
  Buffer<BankState> initial;

  /// A sender is a compartment or, after all of those, an input.
  Buffer<NeuronId> neuronOf;  ///< kNoNeuron for the unused end of a bank.
  Buffer<uint32_t> senderOf;
  mapping::Lists<Route> routes;  ///< From each sender.
  /// In the order of the routes that first lead to them, so that a spike reads one stretch.
  Buffer<Contact> contacts;
  uint16_t longestDelay = 1;

  uint32_t compartments() const { return firstCompartment.back(); }
  uint32_t coreOf(uint32_t compartment) const { return banks[compartment / kBankSize].core; }
  /// The source neuron that a sender is, or serves.
  NeuronId ownerOf(uint32_t sender) const;
  void write(uint32_t core, const Slot& slot, int64_t value);

 private:
  void addCore(const Core& core);
  void addRoutes();
  Route routeTo(uint32_t core, int32_t axon);
  void writeWeight(uint32_t core, const Slot& slot, int64_t value);

  /// For each core's input axons, where the contacts start.
  std::vector<std::vector<uint32_t>> axonStarts_;
};

/// One compartment's number, in banks of registers or of states.
template <typename Array, typename Bank>
auto& at(Array& banks, Column Bank::*column, uint32_t compartment) {
  return (banks[compartment / kBankSize].*column)[compartment % kBankSize];
}

}  // namespace spk::loihi
