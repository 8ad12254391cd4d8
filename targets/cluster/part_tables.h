// One rank's part of a network, as tables that the simulator runs like any others.
//
// A spike from another rank is known only after the window in which it fired. So the rows do not
// belong to neurons, but to stand-ins that send later: one for each sender and lead, which sends
// lead - 1 ticks after its sender fires, over delays that are that much shorter.
//
// From another rank, the lead is the lookahead. Within the rank it is 1 if sums are whole. If they
// round, their order counts, and the lead is the delay itself, up to the lookahead. Stand-ins with
// longer leads then come first, so a neuron's arrivals are still added by sending tick and sender.
#pragma once

#include "targets/cluster/orders.h"

namespace spk::cluster {

struct StandIn {
  NeuronId sender;  ///< In the whole network.
  NeuronId row;
  Tick lead;
};

struct PartTables {
  sim::Tables tables;
  Buffer<NeuronId> ids;
  Buffer<StandIn> standIns;  ///< In order of sender.
  Tick lookahead;
};

class PartBuilder {
 public:
  explicit PartBuilder(Outline outline);

  void add(const Rows& rows);
  PartTables finish() &&;

 private:
  struct Synapses {
    Buffer<uint32_t> rowStarts = {0};
    Buffer<uint32_t> routes;
    Buffer<std::byte> weightBytes;
    Buffer<Tick> delays;
    Buffer<sim::LearningSynapse> learning;
  };

  void addRow(const Rows& rows, NeuronId sender, uint32_t begin, uint32_t end);
  void putLongLeadsFirst();

  PartTables part_;
  sim::RouteCode wholeCode_;
  size_t weightSize_;
  bool orderCounts_;
  Synapses synapses_;
  size_t nextOwn_ = 0;  ///< The first of `part_.ids` that is not before the present sender.
  /// Of one row: each synapse's lead, negated, and its target's slice and its slot.
  std::vector<std::pair<Tick, uint64_t>> order_;
};

}  // namespace spk::cluster
