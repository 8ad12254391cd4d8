// Turns what was recorded into each probe's result.
#pragma once

#include "runtime/session/machine.h"
#include "runtime/session/recorder.h"

namespace spk {

struct Reading {
  Shape shape;
  /// Counts, ticks or values, with kNullInteger for null. For `times`, all the elements' ticks.
  Buffer<int64_t> integers;
  std::vector<double> reals;   ///< Voltages, weights and currents.
  std::vector<size_t> starts;  ///< For `times`: where each element begins, and one past the end.
  bool cutShort = false;       ///< A signal whose window had not ended. It holds nothing.
};

/// How far a run got.
struct Horizon {
  Tick end = 0;         ///< The results are those of the ticks before this.
  bool silent = false;  ///< No later tick would have a spike.
};

/// Only voltages and weights need the machine.
std::vector<Reading> readProbes(const Manifest& manifest, const Recorder& recorder,
                                Machine* machine, Horizon horizon);

void transfer(Archive& archive, Reading& reading);
/// Whether readings from a file have the form that `readProbes` gives.
bool couldBeReadingsOf(std::span<const Reading> readings, const Manifest& manifest);

}  // namespace spk
