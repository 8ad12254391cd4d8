// Seeded random networks, and the steps that the simulator's tests share.
#pragma once

#include <random>

#include "runtime/session/target.h"
#include "targets/sim/target.h"

namespace spk::testing {

class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  int64_t between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(engine_() % static_cast<uint64_t>(high - low + 1));
  }
  double real(double low, double high) {
    return low + (high - low) * static_cast<double>(engine_() >> 11) * 0x1p-53;
  }
  bool chance(double p) { return real(0, 1) < p; }
  template <typename T>
  T oneOf(std::initializer_list<T> options) {
    return options.begin()[between(0, std::ssize(options) - 1)];
  }

 private:
  std::mt19937_64 engine_;
};

struct Case {
  Network network;
  std::vector<Spike> inputs;  ///< Sorted.
  Tick ticks;
  RunKey key;
};

/// Each seed picks its own mix of features, so that every kind of lane and delivery comes up.
Case randomCase(uint64_t seed);

/// A random case whose long delays take few values, so that its states are quick to save.
Case randomCaseToSave(uint64_t seed);

/// Makes about one synapse in ten learn, by one rule or the other.
void addLearning(Network& network, Dice& dice);

/// With a manifest that names the neurons and no more.
std::unique_ptr<Image> compile(Network network, int64_t runs = 1);

/// Runs up to `until`, through any silence.
void runUntil(Machine& machine, Tick until, SpikeSink& sink);

/// The sorted spikes of a whole run.
std::vector<Spike> run(Machine& machine, const Case& test);

inline Synapse synapse(uint32_t pre, uint32_t post, double weight, Tick delay) {
  return {NeuronId{pre}, NeuronId{post}, weight, delay};
}
inline Spike at(Tick tick, uint32_t neuron) { return {tick, NeuronId{neuron}}; }

}  // namespace spk::testing
