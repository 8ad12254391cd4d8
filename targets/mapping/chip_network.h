// A network in whole numbers, which the passes bring step by step within a chip's means.
//
// Each tick, a neuron adds its arrivals and its bias to its voltage. It fires if that is above its
// threshold and its coin, if it has one, agrees. Its `Memory` says what is left for the next tick.
//
// Passes change and append, but never remove or reorder. So the source's neurons and synapses keep
// their ids, and all later ones are helpers.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <vector>

#include "runtime/network/ids.h"
#include "runtime/network/origins.h"
#include "targets/mapping/lists.h"

namespace spk::mapping {

enum RegisterId : uint32_t {};

/// Coins come up in steps of 1 / kCertain.
constexpr int kCertain = 256;

template <typename Number>
struct Range {
  Number low;
  Number high;
};

enum class Memory : uint8_t {
  Forgets,    ///< Every tick starts from 0.
  Keeps,      ///< The voltage stays, and firing sets it to `reset`.
  Subtracts,  ///< The voltage stays, and firing takes `reset` off.
};

enum class Role : uint8_t { Input, Source, Carry, Coin, Clock, Splitter, Relay, Timer };

struct ChipNeuron {
  int64_t threshold = 0;
  int64_t bias = 0;
  int64_t initial = 0;
  int64_t reset = 0;
  /// The source neuron that this one is, or serves.
  NeuronId origin = kNoNeuron;
  /// Spikes in a typical run, by the profile or else by guess. Only ratios matter.
  float activity = 1;
  /// The share of the voltage, and of the last tick's arrivals, that is lost in each tick by a
  /// neuron that does not forget. They differ from these defaults only if `ChipTraits::leaks`.
  float decay = 0;
  float currentDecay = 1;
  /// It fires with probability `chance` / kCertain. Only a neuron that forgets has a coin, and its
  /// voltage never exceeds its threshold by more than 1. A Chance register makes one at any value.
  uint16_t chance = kCertain;
  /// How many ticks ahead of the source's neurons it does its part of a step.
  uint16_t lead = 0;
  Memory memory = Memory::Forgets;
  Role role = Role::Source;
  bool firesOnce = false;  ///< At most.

  bool isInput() const { return role == Role::Input; }
  bool leaks() const { return decay != 0 || currentDecay != 1; }
};

struct ChipSynapse {
  NeuronId pre;
  NeuronId post;
  int64_t weight;
  /// Until `scheduleSteps`, in the source's ticks, and 0 from a helper that works within a step.
  Tick delay;
};

/// A number on the chip that the host writes: after each reset, or when a tunable is set.
struct Register {
  /// `scheduleSteps` turns each Bias into a Weight, so a target never meets one.
  enum class Field : uint8_t { Threshold, Chance, Initial, Weight, Bias };
  Field field;
  uint32_t index;  ///< A SynapseId for a weight, and a NeuronId otherwise.
  Range<int64_t> range;
  /// A value for step t is written this many ticks after step t − 1 has run.
  Tick lag = 0;
  /// If it depends on `run_index`, its value in each run.
  std::vector<int64_t> perRun;
};

class ChipNetwork {
 public:
  Buffer<ChipNeuron> neurons;
  Buffer<ChipSynapse> synapses;

  NeuronId add(const ChipNeuron& neuron);
  /// Adds a neuron that repeats each spike it gets from one sender.
  NeuronId addRepeater(Role role, NeuronId sender, Tick delay);
  SynapseId connect(NeuronId pre, NeuronId post, int64_t weight, Tick delay);
  /// Makes a synapse start at `tap`, which fires `elapsed` ticks after its present sender.
  void reroute(SynapseId synapse, NeuronId tap, Tick elapsed);

  /// A synapse that can only ever have weight 0 is dead. Lists and targets leave it out.
  bool isLive(SynapseId synapse) const {
    return synapses[synapse].weight != 0 || find(Register::Field::Weight, synapse) != nullptr;
  }
  Lists<SynapseId> incoming() const;
  Lists<SynapseId> outgoing() const;

  const std::vector<Register>& registers() const { return registers_; }
  RegisterId add(Register added);
  const Register* find(Register::Field field, uint32_t index) const;
  Register* find(Register::Field field, uint32_t index);
  /// Makes a register stand for another number.
  void move(Register& moved, Register::Field field, uint32_t index);

  Range<int64_t> weightRange(SynapseId synapse) const;
  Range<int64_t> thresholdRange(NeuronId neuron) const;
  Range<int64_t> biasRange(NeuronId neuron) const;
  Range<int64_t> initialRange(NeuronId neuron) const;
  /// The least and the most that the synapses can deliver in one tick.
  Range<double> arrivalRange(std::span<const SynapseId> incoming) const;
  bool hasCoin(NeuronId neuron) const;
  /// Applies a function, which must keep order, to a neuron's initial voltage in every run.
  void changeInitial(NeuronId neuron, llvm::function_ref<int64_t(int64_t)> change);
  void raiseThreshold(NeuronId neuron, int64_t amount);

 private:
  Range<int64_t> rangeOf(Register::Field field, uint32_t index, int64_t fixed) const;

  std::vector<Register> registers_;
  llvm::DenseMap<uint64_t, RegisterId> registerAt_;
};

}  // namespace spk::mapping
