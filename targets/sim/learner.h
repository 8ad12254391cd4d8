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

  struct Rule : LearningRule {
    bool isStdp;
    std::vector<double> fading;  ///< What is left of a change after each of the first few ticks.
  };
  struct Link {
    uint32_t place;  ///< In `Tables::learning`.
    uint32_t rule;
    uint32_t slot;
    uint32_t target;  ///< Counted from the block's first neuron.
    Tick lastArrival = kNotYet;
  };
  /// Consecutive links at which a spike arrives together.
  struct Bundle {
    uint32_t begin;
    uint32_t end;
  };

  void findLinks();
  void tabulateRules();
  void arrive(std::span<const Bundle> bundles, Tick tick);
  void potentiate(std::span<const NeuronId> fired, Tick tick);
  double fading(const Rule& rule, Tick ticks) const;
  void change(const Link& link, double amount);

  const Tables& tables_;
  NeuronRange range_;
  double* weights_;
  std::vector<Rule> rules_;
  Buffer<Link> links_;                       ///< By sender, and then by delay.
  Buffer<std::pair<Tick, Bundle>> bundles_;  ///< With their delays.
  Buffer<uint32_t> firstBundles_;            ///< For each sender, and one more.
  Grouping byTarget_;
  std::vector<uint32_t> intoFired_;
  std::vector<Tick> lastFiring_;
  Calendar<Bundle> arriving_;
};

}  // namespace spk::sim
