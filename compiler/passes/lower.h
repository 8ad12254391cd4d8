// From a finished circuit to a program for any target: the passes, in order.
#pragma once

#include "compiler/passes/flatten.h"

namespace spk {

struct Lowered {
  Program program;
  /// A record of the outputs, in which each signal and observer has become a probe.
  Value outputs;
  std::map<const Object*, TunableSites> tunables;
};

Lowered lower(const Circuit& circuit, bool optimizes);

/// Gives an imported network its one output, `times`: each neuron's spikes, by name.
Lowered lowerImported(Program program);

}  // namespace spk
