// Whatever wants to see a run as it goes, beside the recorder.
#pragma once

#include <algorithm>

#include "runtime/network/manifest.h"
#include "runtime/session/machine.h"

namespace spk {

class SpikeListener {
 public:
  virtual ~SpikeListener() = default;

  /// A run is about to begin.
  virtual void onRun(const Manifest& manifest, const RunKey& key) = 0;
  /// As for a SpikeSink.
  virtual void onSpikes(Tick tick, std::span<const NeuronId> neurons) = 0;
  /// The run has stopped, and `end` is its first tick that did not run.
  virtual void onEnd(Tick /*end*/) {}
  /// It comes after `onEnd`, when a whole run has finished.
  virtual void afterRun(const Machine& /*machine*/) {}
  /// Whether it has seen enough for the run to stop.
  virtual bool satisfied() const { return false; }

  /// Whether it needs `beforeTick`, which makes the machine go a tick at a time.
  virtual bool readsEachTick() const { return false; }
  virtual void beforeTick(Machine& /*machine*/) {}
};

/// Several listeners as one.
class Listeners : public SpikeListener {
 public:
  void add(SpikeListener& listener) { all_.push_back(&listener); }
  bool empty() const { return all_.empty(); }

  void onRun(const Manifest& manifest, const RunKey& key) override {
    for (SpikeListener* listener : all_) listener->onRun(manifest, key);
  }
  void onSpikes(Tick tick, std::span<const NeuronId> neurons) override {
    for (SpikeListener* listener : all_) listener->onSpikes(tick, neurons);
  }
  void onEnd(Tick end) override {
    for (SpikeListener* listener : all_) listener->onEnd(end);
  }
  void afterRun(const Machine& machine) override {
    for (SpikeListener* listener : all_) listener->afterRun(machine);
  }
  bool readsEachTick() const override {
    return std::ranges::any_of(all_, &SpikeListener::readsEachTick);
  }
  void beforeTick(Machine& machine) override {
    for (SpikeListener* listener : all_) listener->beforeTick(machine);
  }

 private:
  std::vector<SpikeListener*> all_;
};

}  // namespace spk
