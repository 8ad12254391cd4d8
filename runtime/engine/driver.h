// Runs kernels in lockstep. It owns time, inputs, threads and the exchange of spikes.
#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "runtime/engine/kernel.h"
#include "runtime/support/buffer.h"
#include "runtime/support/crew.h"

namespace spk {

/// Stands between the neurons that fire and what the kernels are sent, in a machine that is one
/// part of a network. It learns what fires as a SpikeSink does.
class Relay {
 public:
  virtual ~Relay() = default;
  /// The first tick that has senders; kNever or later if none has.
  virtual Tick next() const = 0;
  /// Removes a tick's senders. The list lasts until the next call.
  virtual std::span<const NeuronId> take(Tick tick) = 0;
};

/// The methods mean what Machine's do, in the kernels' ids and ticks. A target's machine holds a
/// driver, and translates to and from the source's neurons and ticks around it.
class Driver {
 public:
  /// The kernels must outlive the driver. Up to `threads` of them run at once, while ticks take
  /// long enough for that to pay. One kernel for each thread is best.
  Driver(const std::vector<Kernel*>& kernels, int threads, Relay* relay = nullptr);

  void reset(const RunKey& key);
  void inject(std::span<const Spike> spikes);
  /// After Halt::Silent, `now()` is one past the last tick that had an input or an update.
  Halt advance(Tick until, SpikeSink& sink);
  void idleUntil(Tick until) { now_ = std::max(now_, until); }
  Tick now() const { return now_; }
  /// After `advance`: no tick before this needs to run. At least kNever after Halt::Silent.
  Tick upcoming() const { return std::max(now_, upcoming_); }
  /// Sends what fired at the last tick. `advance` does so itself, unless there is a relay.
  void flush();

 private:
  using Clock = std::chrono::steady_clock;

  /// A kernel and its part of the current tick, on a cache line of its own.
  struct alignas(64) Block {
    Kernel* kernel;
    Tick next = 0;
    std::span<const NeuronId> fired;
  };

  Halt runTicks(Tick until, SpikeSink& sink);
  Tick runBlocks();
  void runBlock(Block& block);
  void gatherSpikes();
  Tick nextInput() const { return injected_ < inputs_.size() ? inputs_[injected_].tick : kNever; }
  void pace();

  std::vector<Block> blocks_;
  Relay* relay_;
  Tick now_ = 0;
  Tick upcoming_ = 0;
  /// What fired at `now_ - 1`. Sending it and running `now_` take one meeting of the threads.
  std::span<const NeuronId> unsent_;
  Buffer<NeuronId> gathered_;
  std::vector<Spike> inputs_;  ///< Sorted; those from `injected_` on are still to come.
  size_t injected_ = 0;

  size_t threads_;
  std::unique_ptr<Crew> crew_;  ///< Started when it is first needed.
  bool parallel_ = false;
  int64_t lapTicks_ = 1;  ///< Ticks between looks at the clock.
  int64_t ticksLeftInLap_ = 1;
  Clock::time_point lapStart_;
};

}  // namespace spk
