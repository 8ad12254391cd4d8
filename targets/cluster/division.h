// Which rank runs which neuron.
#pragma once

#include "runtime/support/console.h"
#include "targets/sim/tables.h"

namespace spk::cluster {

/// Aims at equal work, then at long delays between ranks, and then at few spikes between them.
Buffer<uint32_t> chooseRanks(const sim::Tables& tables, int ranks, Console& console);

struct Division {
  Buffer<uint32_t> rankOf;
  Buffer<NeuronId> localOf;               ///< Each neuron's number within its rank.
  std::vector<Buffer<NeuronId>> members;  ///< Of each rank, in order.
  std::vector<uint64_t> synapses;         ///< That end in each rank.
  std::vector<uint8_t> hearsOthers;       ///< Whether any of those starts in another.
  /// How many ticks can run between exchanges: the least delay between ranks, or kNever if there
  /// is none. It is 1 if anything learns, as a spike takes the weight of the tick when it is sent.
  Tick lookahead = kNever;

  Division(const sim::Tables& tables, Buffer<uint32_t> ranksOfNeurons, int ranks);
};

}  // namespace spk::cluster
