// A configuration, decoded for running. Compartments are numbered through all the cores.
#pragma once

#include "targets/loihi/registers.h"
#include "targets/mapping/lists.h"

namespace spk::loihi {

/// A compartment's registers.
struct Soma {
  int32_t bias;
  int32_t threshold;
  int16_t keepU;  ///< Out of kFullDecay.
  int16_t keepV;
  uint32_t core : 24;
  uint32_t refractDelay : 7;
  uint32_t noisy : 1;
};

struct Contact {
  uint32_t compartment;
  int16_t weight;  ///< In units.
  uint8_t delay;   ///< In ticks.
};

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
  std::vector<uint32_t> firstContact = {0};

  Buffer<Soma> somas;
  Buffer<CxState> initial;
  Buffer<Contact> contacts;

  /// A sender is a compartment or, after all of those, an input.
  Buffer<NeuronId> neuronOf;
  Buffer<uint32_t> senderOf;
  mapping::Lists<Route> routes;  ///< From each sender.

  uint32_t compartments() const { return firstCompartment.back(); }
  void write(uint32_t core, const Slot& slot, int64_t value);

 private:
  void addCore(const Core& core);
  void addRoutes();
};

}  // namespace spk::loihi
