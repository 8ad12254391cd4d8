// The time and energy that a run would take on the chip.
//
// In a tick, each core sweeps its compartments in order, and sends each spike's messages as it
// comes to them. A core takes in one message at a time. Messages that wait for it fill the buffers
// of the links behind them, and a sender whose way is full stalls. The tick ends at the barrier.
#pragma once

#include "targets/loihi/cores.h"

namespace spk::loihi {

class CostModel {
 public:
  CostModel(const Circuit& circuit, std::span<const Activity> activity);

  void reset();
  /// Takes a tick's spikes: the inputs, and then the compartments in order. The ticks that were
  /// left out had none.
  void add(Tick tick, std::span<const NeuronId> senders);
  /// For the ticks before `now`. Copies run side by side, so each bears its share of the time.
  ChipCost total(Tick now) const;

 private:
  /// A core's sweep, from the spike that it has come to.
  struct Sweep {
    float time;  ///< In nanoseconds from the start of the tick.
    uint32_t core;
    const NeuronId* spike;
    const NeuronId* end;
  };
  struct Site {
    mapping::Board::Point tile;
    float compartments;
    float perCompartment;  ///< Nanoseconds, at this tick.
    float busyUntil;       ///< With the messages that it has been sent.
  };

  float sendAll();
  float send(const Site* from, const Route& route, float time);
  float sweepTo(const Sweep& sweep, uint32_t compartment, uint32_t from) const;
  void measureIdleTick();

  const Circuit& circuit_;
  const Chip& chip_;
  std::span<const Activity> activity_;
  double barrier_ = 0;
  std::vector<Site> sites_;
  std::vector<Sweep> sweeps_;

  Cost sum_{};
  Cost idleTick_{};
  Tick counted_ = 0;
};

}  // namespace spk::loihi
