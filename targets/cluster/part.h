// Runs one rank's part of a network, a window of ticks at a time.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include "runtime/engine/calendar.h"
#include "targets/cluster/part_tables.h"
#include "targets/cluster/ranks.h"
#include "targets/sim/machine.h"

namespace spk::cluster {

class Part final : private Relay, private SpikeSink {
 public:
  Part(PartTables tables, Neighbours neighbours, Ranks& ranks, int threads);

  void reset(const RunKey& key);
  void inject(std::span<const Spike> spikes) { machine_->inject(spikes); }
  /// Every rank must do this at once, for a window no longer than the lookahead.
  Report run(Window window);
  /// Takes other ranks' spikes of the last window.
  void hear(const Volleys& volleys);

  // In the numbers of the part's own neurons. Learning synapses keep their order.
  MachineState save(Tick now);
  void restore(const MachineState& state) { machine_->restore(state); }

 private:
  Tick next() const override { return waiting_.next() - 1; }
  std::span<const NeuronId> take(Tick tick) override;
  bool onSpikes(Tick tick, std::span<const NeuronId> neurons) override;

  void alertStandIns(Tick tick, NeuronId sender);

  PartTables part_;
  Neighbours neighbours_;
  Ranks& ranks_;
  std::vector<int> told_;  ///< The ranks, other than 0, that wait for its spikes.
  llvm::DenseMap<uint32_t, uint32_t> firstStandIn_;

  Calendar<NeuronId> waiting_;  ///< Rows, each by the tick after the one at which it sends.
  Tick turnedTo_ = 0;
  Buffer<NeuronId> sending_;
  std::unique_ptr<sim::SimMachine> machine_;

  // Of the present window:
  Report report_;
  std::vector<Volleys> outgoing_;  ///< By rank.
};

}  // namespace spk::cluster
