// Runs a model tick for tick, with the chip's whole neuron. It knows nothing of the source.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <memory>

#include "runtime/engine/driver.h"
#include "targets/truenorth/chip.h"
#include "targets/truenorth/emulator/block.h"

namespace spk::truenorth {

/// Its methods mean what Machine's do, in the model's neurons and the chip's ticks. A sink sees
/// the host's spikes too, under ids from `Model::neuronSlots()` up.
class Emulator {
 public:
  /// The model must outlive the emulator. `sites` has one for each core.
  Emulator(const Model& model, const Chip& chip, std::span<const Site> sites,
           EmulatorOptions options = {});
  Emulator(const Emulator&) = delete;

  void reset(const RunKey& key) { driver_.reset(key); }
  /// Past the last axon come the bundles. A spike for anything further reaches only the sink.
  void inject(std::span<const Stimulus> spikes);
  Halt advance(Tick until, SpikeSink& sink) { return driver_.advance(until, sink); }
  void idleUntil(Tick until) { driver_.idleUntil(until); }
  Tick now() const { return driver_.now(); }

  // The host's writes to a core's memory. They outlast `reset`.
  void edit(NeuronId neuron, llvm::function_ref<void(NeuronType&)> change);
  void setSynapse(AxonId axon, int neuron, bool connected) {
    blockOf(axon).setSynapse(axon, neuron, connected);
  }

  Potential potential(NeuronId neuron) { return blockOf(neuron).potential(neuron, now()); }
  /// Whether a draw kept a neuron from firing on the last tick, although it was at its threshold.
  bool wasDenied(NeuronId neuron) const { return blockOf(neuron).wasDenied(neuron, now() - 1); }
  Activity activity() const;
  /// Of the activity so far, if the chip ran for `ticks`.
  ChipCost cost(Tick ticks) const;

 private:
  std::vector<Kernel*> makeBlocks();
  Block& blockOf(uint32_t neuronOrAxon) const {
    return *blocks_[neuronOrAxon / kCoreSize / coresInBlock_];
  }

  const Model& model_;
  Chip chip_;
  EmulatorOptions options_;
  Buffer<Route> routes_;
  size_t coresInBlock_;
  std::vector<std::unique_ptr<Block>> blocks_;
  Driver driver_;
};

}  // namespace spk::truenorth
