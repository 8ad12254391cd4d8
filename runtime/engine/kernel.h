// What a target gives the Driver: the dynamics of one block of neurons.
#pragma once

#include <span>

#include "runtime/network/ids.h"
#include "runtime/session/machine.h"

namespace spk {

/// Owns some neurons, the synapses that end on them, and the spikes on their way along those.
///
/// Ids and ticks are the target's own: an emulator numbers its compartments, and gives each input
/// a further id. Kernels run at the same time on different threads, so they share nothing that
/// changes. An exception from any method comes out of Driver::advance.
class Kernel {
 public:
  virtual ~Kernel() = default;

  /// Goes to tick 0, with nothing in flight.
  virtual void reset(const RunKey& key) = 0;

  /// The first tick from `now` on that needs an `update`, or kNever if only a spike could make one
  /// needed. The ticks before it are skipped, and the kernel makes up for them when it must.
  /// Answering `now` is always safe, but then the network never falls silent.
  virtual Tick nextEvent(Tick now) = 0;

  /// Runs a tick that `nextEvent` named: takes what arrives, and returns the neurons that fire.
  /// The list must last until the next `update`.
  virtual std::span<const NeuronId> update(Tick tick) = 0;

  /// Takes all that fired at `tick`, in any block: the inputs, and then each block's list in turn.
  /// It comes between that tick's `update` and the next `nextEvent`, unless nothing fired.
  virtual void send(Tick tick, std::span<const NeuronId> senders) = 0;

  /// Sends what fired at the tick before, and runs `now` if that is the next event, which it
  /// returns. A kernel whose ticks are very short overrides this with `stepOf(*this, …)`.
  virtual Tick step(Tick now, std::span<const NeuronId> unsent, std::span<const NeuronId>& fired) {
    return stepOf(*this, now, unsent, fired);
  }

 protected:
  static Tick stepOf(auto& kernel, Tick now, std::span<const NeuronId> unsent,
                     std::span<const NeuronId>& fired) {
    if (!unsent.empty()) kernel.send(now - 1, unsent);
    const Tick next = kernel.nextEvent(now);
    fired = next == now ? kernel.update(now) : std::span<const NeuronId>();
    return next;
  }
};

}  // namespace spk
