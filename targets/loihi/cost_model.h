// The time and energy that a run would take on the chip.
//
// In a tick, each core sweeps its compartments in order, and sends each spike's messages as it
// comes to them. They go across the mesh and then down, and a link passes one at a time. A core
// also takes in one at a time; once those that wait for it fill the buffers on the way, their
// sender stalls. When all is done, the barrier ends the tick.
#pragma once

#include "runtime/session/machine.h"
#include "targets/loihi/cores.h"

namespace spk::loihi {

class CostModel {
 public:
  /// `activity` is each core's, as of the tick that is added.
  CostModel(const Circuit& circuit, std::span<const Activity> activity);

  void reset();
  /// Takes each tick that has spikes: the inputs, and then the compartments in order.
  void add(Tick tick, std::span<const NeuronId> senders);
  /// For the ticks before `now`. Copies run side by side, so each bears its share of the time.
  ChipCost total(Tick now) const;
  /// A message counts for its sender, and a synaptic event for its target. A core's sweep is shared
  /// evenly among its compartments.
  CostBreakdown breakDown(Tick now, const Origins& origins) const;

 private:
  // Times are in nanoseconds from the start of the tick.

  /// A core's sweep, from the spike that it has come to.
  struct Sweep {
    float time;
    float perCompartment;
    uint32_t lastCompartment;
    mapping::Board::Point tile;
    const NeuronId* spike;
    const NeuronId* end;
  };
  struct Site {
    mapping::Board::Point tile;
    float compartments;
    float bufferTime;        ///< To take in a link's buffer of its typical messages.
    float sweepTime = 0;     ///< Without its spikes.
    float busyUntil = 0;     ///< With the messages that it has been sent.
    double activeTicks = 0;  ///< Of all its compartments, in the ticks that have been timed.
  };
  /// How many more messages, each way, take the link after a tile than the link before it.
  struct Flow {
    std::array<int32_t, 2> across, down;
  };
  /// The chip's times, close at hand.
  struct Pace {
    float compartment, activeCompartment, spike, messageOut, messageIn, synapse, hopAcross, hopDown;
  };
  struct Counts {
    int64_t spikes, messages, contacts, hopsAcross, hopsDown;
  };

  double quietTime(Tick until) const;
  float startTick(Tick tick);
  float sweepAll();
  float send(uint32_t sender, mapping::Board::Point from, float time);
  float busiestLink(std::span<const NeuronId> senders);
  mapping::Board::Point tileOf(uint32_t sender) const;
  Cost sweepCost(size_t core, Tick now) const;

  const Circuit& circuit_;
  const Chip& chip_;
  std::span<const Activity> activity_;
  Pace pace_;
  double barrier_ = 0;
  std::vector<Site> sites_;
  std::vector<Sweep> sweeps_;
  mapping::Board::Point mesh_{1, 1};
  std::vector<Flow> flows_;

  Counts counts_{};
  std::vector<uint64_t> spikesOf_;  ///< By sender.
  Tick timed_ = 0;
  double elapsed_ = 0;  ///< In the ticks before that.
};

}  // namespace spk::loihi
