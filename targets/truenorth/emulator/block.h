// Consecutive cores, as a kernel for the engine's driver. A core runs only on ticks at which a
// spike reaches it, or a leak could bring one of its neurons to a threshold.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <functional>
#include <map>
#include <queue>

#include "runtime/engine/draw.h"
#include "runtime/engine/kernel.h"
#include "runtime/support/buffer.h"
#include "targets/mapping/lists.h"
#include "targets/truenorth/emulator/core_state.h"

namespace spk::truenorth {

/// Where a sender's spikes go. A delay of 0 means that they reach no core.
struct Route {
  AxonId axon{};
  uint16_t delay = 0;
  uint16_t hops = 0;
};

/// What the chip's energy depends on.
struct Activity {
  uint64_t synapticEvents = 0;
  uint64_t hops = 0;
};

struct EmulatorOptions {
  int threads = 1;
  /// Throws Overflow where a spike would be different if potentials had no bounds. The lowest
  /// possible floor counts as a bound, and any other as the model's own intention.
  bool guardsRange = false;
  /// Sets of axons that the host reaches with one spike. They are numbered on from the last axon.
  mapping::Lists<AxonId> bundles;
  /// Replaces the random part of thresholds, to replay a recorded run.
  std::function<int32_t(NeuronId, Tick)> thresholdNoise;
};

struct Overflow : std::exception {
  Overflow(NeuronId neuron, Tick tick) : neuron(neuron), tick(tick) {}
  NeuronId neuron;
  Tick tick;
};

struct Potential {
  int32_t value;
  bool clamped;  ///< Whether it has been stopped at a bound that is guarded.
};

class Block final : public Kernel {
 public:
  /// Senders are the model's neurons, and then the host's: one for each axon and each bundle.
  Block(const Model& model, std::span<const Route> routes, const EmulatorOptions& options,
        uint32_t firstCore, uint32_t coreCount);

  void reset(const RunKey& key) override;
  Tick nextEvent(Tick now) override;
  std::span<const NeuronId> update(Tick tick) override;
  void send(Tick tick, std::span<const NeuronId> senders) override;

  const NeuronType& typeOf(NeuronId neuron) const;
  void setType(NeuronId neuron, const NeuronType& type, Tick now);
  void setSynapse(AxonId axon, int neuron, bool connected);

  Potential potential(NeuronId neuron, Tick now);
  bool wasDenied(NeuronId neuron, Tick tick) const;
  const Activity& activity() const { return activity_; }

 private:
  static constexpr int kSlots = kMaxDelay + 1;
  class Dice;

  /// What a core's tick needs besides its registers.
  struct Schedule {
    Tick next = 0;        ///< The first tick that its potentials do not include.
    Tick alarm = kNever;  ///< Its entry in `alarms_`; others are stale.
    bool drifts = false;  ///< Whether a leak alone can bring a neuron to a threshold.
    CoreBits denied;      ///< Those that only a draw kept from firing, on its last tick.
  };
  using Alarm = std::pair<Tick, uint32_t>;

  void load(NeuronId neuron);
  void catchUp(uint32_t core, Tick now);
  void fetch(uint32_t core, Tick tick);
  void runCore(uint32_t core, Tick tick);
  int32_t stochasticInput(const NeuronType& type, uint32_t core, int index, const CoreBits& axons,
                          Dice& dice) const;
  bool settle(uint32_t core, int index, Tick tick, const CoreBits& axons, Dice& dice);
  void wake(uint32_t core, Tick tick);
  void arrive(AxonId axon, Tick tick);
  void sendFromHost(Tick tick, AxonId target);
  void setAlarm(uint32_t core, Tick now);
  uint32_t localCore(uint32_t neuronOrAxon) const { return neuronOrAxon / kCoreSize - firstCore_; }
  static size_t slotOf(Tick tick) { return static_cast<size_t>(tick) % kSlots; }
  uint64_t* dueAt(Tick tick) { return &due_[slotOf(tick) * dueWords_]; }
  CoreBits& arrivalsAt(Tick tick, uint32_t core) {
    return arrivals_[slotOf(tick) * states_.size() + core];
  }

  const Model& model_;
  std::span<const Route> routes_;
  const EmulatorOptions& options_;
  uint32_t firstCore_;
  Buffer<CoreState> states_;
  Buffer<CoreState::Row<int32_t>> initials_;  ///< The potentials that `reset` restores.
  std::vector<Schedule> schedules_;
  std::map<uint32_t, Crossbar> editedCrossbars_;
  llvm::DenseMap<uint32_t, NeuronType> editedTypes_;
  DrawKey key_{};

  // Rings over the next 16 ticks.
  Buffer<CoreBits> arrivals_;  ///< The axons that spikes reach.
  size_t dueWords_;
  std::vector<uint64_t> due_;  ///< A bit for each core that must run.
  uint16_t busySlots_ = 0;     ///< A bit for each tick at which any must.

  std::priority_queue<Alarm, std::vector<Alarm>, std::greater<>> alarms_;
  std::vector<uint32_t> restless_;  ///< Cores that just ran, and may need an alarm.
  std::vector<Route> inbound_;
  std::vector<uint32_t> running_;
  std::vector<NeuronId> fired_;
  Activity activity_;
};

}  // namespace spk::truenorth
