// Changes the weights of the learning synapses that end in one block.
#pragma once

#include "runtime/engine/calendar.h"
#include "runtime/session/machine_state.h"
#include "targets/sim/grouping.h"
#include "targets/sim/tables.h"

namespace spk::sim {

/// It follows the spikes beside the inbox, which knows nothing of learning. A spike carries the
/// weight that its synapse had when it was sent, after that tick's changes.
class Learner {
 public:
  /// `weights` is the machine's own, by slot.
  Learner(const Tables& tables, NeuronRange range, double* weights);

  void reset();
  // As Block's.
  void save(MachineState& state) const;
  void restore(const MachineState& state);
  void send(Tick tick, std::span<const NeuronId> senders);
  /// Comes after the block's update, at least at every tick with an arrival or a firing.
  void learn(Tick tick, std::span<const NeuronId> fired);

 private:
  static constexpr Tick kNotYet = -1;

  struct Link {
    const LearningRule* rule;
    uint32_t place;  ///< In `Tables::learning`.
    NeuronId sender;
    uint32_t slot;
    uint32_t target;  ///< Counted from the block's first neuron.
    Tick lastArrival = kNotYet;
  };

  void forEach(std::span<const uint32_t> links, auto&& visit);
  void arrive(Link& link, Tick tick);
  double faded(const Link& link, double amount, Tick ticks) const;
  void change(const Link& link, double amount);

  const Tables& tables_;
  NeuronRange range_;
  double* weights_;
  Buffer<Link> links_;
  Grouping bySender_;
  Grouping byTarget_;
  std::vector<uint32_t> intoFired_;
  std::vector<Tick> lastFiring_;
  Calendar<uint32_t> arriving_;
};

}  // namespace spk::sim
