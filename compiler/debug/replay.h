// Runs are deterministic, so the debugger records nothing: it runs again to answer each question.
#pragma once

#include "runtime/session/batch.h"

namespace spk {

/// The first run of a plan.
class Replay {
 public:
  /// `image` was compiled from `source`, with every neuron's spikes kept.
  Replay(const Program& source, const Image& image, BatchPlan plan, Console& console);

  /// Runs the ticks before `end`, and returns how many did run: `stop` may end it earlier.
  Tick runTo(Tick end, SpikeListener& listener);
  /// Runs to the program's own end, or until the listener is satisfied.
  Tick runOut(SpikeListener& listener);

  const Network& network() const { return source_.network; }
  const Origins& origins() const { return source_.manifest.origins; }
  Tick ticksPerStep() const { return source_.network.ticksPerStep; }
  /// The model's draw, or nothing on a chip, which makes its own.
  std::optional<double> drawOf(Spike at) const;

 private:
  void start(SpikeListener& listener);

  const Program& source_;
  BatchPlan plan_;
  std::optional<Tick> limit_;
  RunKey key_;
  bool onChip_;
  Console& console_;
  Session session_;
};

}  // namespace spk
