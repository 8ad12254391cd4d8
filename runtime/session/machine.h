// A network that can be run. Whatever is underneath, it speaks in the source's neurons and ticks.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "runtime/network/ids.h"

namespace spk {

struct MachineState;

struct RunKey {
  uint64_t seed = 0;
  uint64_t number = 0;  ///< With the seed, keys the draws. No two runs share one.
  int64_t index = 0;    ///< The source's `run_index`.
};

class SpikeSink {
 public:
  virtual ~SpikeSink() = default;
  /// The neurons that fired at one tick, inputs included, in no promised order. Ticks ascend. A
  /// tick without spikes may be left out, but a machine that works through a long stretch of them
  /// reports one, with no neurons, every few milliseconds. Returns false to end after this tick.
  virtual bool onSpikes(Tick tick, std::span<const NeuronId> neurons) = 0;
};

enum class Halt {
  Reached,  ///< Every tick before the given one has run.
  Stopped,  ///< The sink asked for it.
  Silent,   ///< Nothing is in flight or to be injected, and no neuron can fire without input.
};

/// What a run would take on a chip, by its cost model.
struct ChipCost {
  double seconds = 0;
  double joules = 0;
};

/// Where on a chip the work of a run was done.
struct CostBreakdown {
  struct Core {
    uint64_t messages = 0;  ///< Sent.
    uint64_t synapticEvents = 0;
    double joules = 0;
  };
  std::vector<Core> cores;  ///< As Image::cores.
  /// For each group of the manifest, with the helpers made for it. The seconds are those that cores
  /// spent working, side by side, so they do not add up to the run's.
  std::vector<ChipCost> groups;
};

class Machine {
 public:
  virtual ~Machine() = default;

  /// Goes to tick 0, with initial voltages and learning weights, and nothing in flight or to be
  /// injected. Tunables keep their values. It must be called before the first `advance`.
  virtual void reset(const RunKey& key) = 0;
  /// Makes input neurons fire, at `now()` or later. The spikes are sorted. A repeat counts once.
  virtual void inject(std::span<const Spike> spikes) = 0;
  /// Runs the ticks from `now()` to before `until`, which may be kNever. After Halt::Silent,
  /// `now()` is one past the last tick at which a spike was sent or arrived, or is unchanged.
  virtual Halt advance(Tick until, SpikeSink& sink) = 0;
  /// After Halt::Silent, lets time pass up to `until`: voltages go on decaying.
  virtual void idleUntil(Tick until) = 0;
  /// The first tick that has not run.
  virtual Tick now() const = 0;
  /// A machine that works several ticks at a time can be ahead of `now()` after Halt::Stopped. It
  /// has voltages, weights and a state to save once it has been advanced to this tick.
  virtual Tick workedUntil() const { return now(); }

  /// Returns false if the machine cannot tell its state. It is then restored by running it again.
  virtual bool save(MachineState& /*state*/) { return false; }
  /// Comes straight after `reset`. Tunables and spikes to be injected are no part of a state.
  /// Returns false if the machine cannot take states.
  virtual bool restore(const MachineState& /*state*/) { return false; }

  /// The value lies in the tunable's range. It holds from `now()`; for a weight, that is for
  /// spikes sent from then on.
  virtual void set(TunableId tunable, double value) = 0;
  virtual double voltage(NeuronId neuron) = 0;
  /// Of a learning synapse.
  virtual double weight(SynapseId synapse) = 0;

  /// Since `reset`: the sum, over the spikes sent, of the sender's synapses in the source.
  virtual uint64_t synapticEvents() const = 0;
  /// Since `reset`; nothing for the simulator.
  virtual std::optional<ChipCost> cost() const { return std::nullopt; }
  virtual CostBreakdown costBreakdown() const { return {}; }
};

}  // namespace spk
