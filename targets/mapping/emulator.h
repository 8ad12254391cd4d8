// What a chip's emulator provides, and the Machine that is made of it.
#pragma once

#include <exception>
#include <memory>

#include "runtime/network/manifest.h"
#include "runtime/session/machine.h"
#include "targets/mapping/source_map.h"

namespace spk::mapping {

/// Thrown by an emulator when a wrap or clamp may have changed a spike.
struct OutOfRange : std::exception {
  OutOfRange(NeuronId where, Tick when, std::string_view how)
      : neuron(where), tick(when), cause(how) {}
  NeuronId neuron;
  Tick tick;
  std::string_view cause;  ///< A literal, such as "the sum of its arrivals wrapped around".
};

/// It speaks in the ChipNetwork's neurons and units, and the chip's ticks from 0.
class Emulator {
 public:
  virtual ~Emulator() = default;

  /// Goes to tick 0, with nothing in flight. Registers keep what was written to them.
  virtual void reset(const RunKey& key) = 0;
  /// As Machine::inject.
  virtual void inject(std::span<const Spike> spikes) = 0;
  /// Runs until `now()` is `until`, or the sink ends it. The sink hears of every spike of the
  /// source's neurons, inputs included, and of Role::Coin neurons. It may hear of other helpers.
  virtual void advance(Tick until, SpikeSink& sink) = 0;
  virtual Tick now() const = 0;

  /// The value lies in the register's range, and holds from `now()`; a weight, for spikes sent
  /// from then on. An initial voltage is written just before `reset`.
  virtual void write(RegisterId target, int64_t value) = 0;

  struct Voltage {
    int64_t units;
    double fraction = 0;   ///< Of a unit, if it leaks.
    bool clamped = false;  ///< Whether it has been out of the chip's range since its last reset.
  };
  /// Of a source neuron that does not forget, after the last tick and before any leak.
  virtual Voltage voltage(NeuronId neuron) = 0;
  /// Whether a neuron's own coin lets it fire at a tick that has just run. True if it has none.
  virtual bool coinAgrees(NeuronId neuron, Tick tick) const = 0;

  /// Since `reset`.
  virtual ChipCost cost() const = 0;
  virtual CostBreakdown costBreakdown() const { return {}; }
};

/// A Machine on a chip, which can also tell its draws.
class ChipMachine : public Machine {
 public:
  /// Whether a source neuron's draw let it fire at `now()` − 1.
  virtual bool drawAgreed(NeuronId neuron) const = 0;
};

/// Makes an emulator speak in the source's neurons and ticks. The map and the manifest must
/// outlive the result.
std::unique_ptr<ChipMachine> adapt(std::unique_ptr<Emulator> emulator, const SourceMap& map,
                                   const Manifest& manifest);

}  // namespace spk::mapping
