// From a finished circuit to a program for any target: the passes, in order.
#pragma once

#include "compiler/options.h"
#include "compiler/passes/flatten.h"

namespace spk {

/// An input, or an output of a brick.
struct InnerSignal {
  std::string name;  ///< "add#1.sum"
  Probe probe;
};

struct Lowered {
  Program program;
  /// A record of the outputs, in which each signal and observer has become a probe.
  Value outputs;
  std::map<const Object*, TunableSites> tunables;
  std::vector<InnerSignal> signals;  ///< With `Options::inspects`.
};

/// With a console, it warns of parts that do nothing. The circuit's own wires are lost, unless the
/// options keep or inspect the source.
Lowered lower(const Circuit& circuit, const Options& options, Console* console = nullptr);

/// Gives an imported network its one output, `times`: each neuron's spikes, by name.
Lowered lowerImported(Program program);

}  // namespace spk
