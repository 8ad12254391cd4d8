// The state of chosen neurons, worked out from a run's spikes by the neuron model. It needs nothing
// else of the machine, so it gives the source's voltages on every target.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "runtime/session/session.h"

namespace spk {

struct Arrival {
  SynapseId synapse;
  Tick sent;
  double weight;
};

/// One neuron at one tick.
struct NeuronState {
  double before = 0;     ///< v
  double current = 0;    ///< c
  double potential = 0;  ///< u
  double after = 0;      ///< The next v.
  bool fired = false;
  std::vector<Arrival> arrivals;  ///< In the order of summation.
};

class Follower : public SpikeListener {
 public:
  /// The states, in the order of the followed neurons, hold from `first` to before `end`. Returns
  /// whether to go on.
  using Watcher = std::function<bool(Tick first, Tick end, std::span<const NeuronState>)>;

  /// `followed` is sorted.
  Follower(const Network& network, std::vector<NeuronId> followed, Watcher watcher);

  void onRun(const Manifest& manifest, const RunKey& key) override;
  void onSpikes(Tick tick, std::span<const NeuronId> neurons) override;
  void onEnd(Tick end) override { catchUp(end); }
  bool readsEachTick() const override { return !learning_.empty(); }
  void beforeTick(Machine& machine) override;
  bool satisfied() const override { return satisfied_; }

 private:
  static constexpr uint32_t kUnfollowed = kNoNeuron;

  void catchUp(Tick end);
  /// Returns whether the next tick would differ from this one, even without arrivals.
  bool step(std::span<const NeuronId> fired);
  void report(Tick end);

  const Network& network_;
  std::vector<NeuronId> followed_;
  Watcher watcher_;
  std::vector<uint32_t> slots_;  ///< For each neuron, its place in `followed_`.
  std::vector<bool> feedsAny_;
  /// The synapses into followed neurons, by sender.
  std::vector<std::pair<NeuronId, SynapseId>> feeds_;
  std::set<SynapseId> learning_;

  std::vector<NeuronState> states_;
  std::map<Tick, std::vector<Arrival>> inFlight_;
  std::vector<std::pair<Tick, size_t>> justSent_;  ///< In `inFlight_`, over learning synapses.
  Tick now_ = 0;
  bool satisfied_ = false;
};

}  // namespace spk
