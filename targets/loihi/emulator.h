// Runs a configuration, and nothing else of the program.
#pragma once

#include <map>

#include "runtime/engine/driver.h"
#include "targets/loihi/cores.h"
#include "targets/loihi/cost_model.h"
#include "targets/mapping/emulator.h"

namespace spk::loihi {

/// Of several copies it runs one, as they differ only in their runs.
class Emulator final : public mapping::Emulator, private SpikeSink {
 public:
  /// The configuration has been checked. It and the origins must outlive this.
  Emulator(const Configuration& configuration, uint32_t neurons, const Origins& origins,
           int threads, Overflow overflow = Overflow::Stops);

  void reset(const RunKey& key) override;
  void inject(std::span<const Spike> spikes) override;
  void advance(Tick until, SpikeSink& sink) override;
  Tick now() const override { return driver_.now(); }
  void write(mapping::RegisterId target, int64_t value) override;
  Voltage voltage(NeuronId neuron) override;
  bool coinAgrees(NeuronId neuron, Tick tick) const override;
  ChipCost cost() const override { return costs_.total(now()); }
  CostBreakdown costBreakdown() const override { return costs_.breakDown(now(), origins_); }

  CxState state(NeuronId neuron) const;

 private:
  bool onSpikes(Tick tick, std::span<const NeuronId> senders) override;
  Cores& blockOf(uint32_t compartment) const;

  const Origins& origins_;
  Circuit circuit_;
  std::vector<Activity> activity_;  ///< Of each core.
  std::vector<std::unique_ptr<Cores>> blocks_;
  Driver driver_;
  CostModel costs_;
  std::multimap<uint32_t, std::pair<uint32_t, Slot>> slots_;  ///< By register, each with its core.
  llvm::DenseMap<uint32_t, int32_t> neverBiases_;             ///< By compartment.
  SpikeSink* sink_ = nullptr;
  std::vector<NeuronId> fired_;
};

}  // namespace spk::loihi
