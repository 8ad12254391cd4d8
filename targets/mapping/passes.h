// The passes that take a program to a network that a chip can hold. docs/mapping.md explains them.
#pragma once

#include <limits>
#include <vector>

#include "runtime/network/manifest.h"
#include "runtime/session/target.h"
#include "targets/mapping/chip_network.h"
#include "targets/mapping/source_map.h"

namespace spk::mapping {

/// What a chip's neuron can do, in units of its smallest weight.
struct ChipTraits {
  std::string_view name;
  int64_t maxVoltage;    ///< In either direction.
  int64_t maxThreshold;  ///< The least is 0.
  int64_t maxArrivals;   ///< Of one weight, and of all in one tick, in either direction.
  int64_t maxBias;       ///< In either direction. A larger one comes from a clock.
  /// The most that may arrive at a neuron which has a coin of its own.
  int64_t maxCoinArrivals;
  /// The inhibition that keeps a neuron with memory from firing when it must not.
  int64_t holdWeight;
  int64_t boardNeurons;  ///< No more helpers are built than this.
  /// Whether firing can take `threshold` + 1 off. If not, a Memory::Subtracts neuron gets neither
  /// a reset nor a bias, and synapses stand in for both. If so, the target holds it between steps.
  bool subtracts;
  bool leaks;  ///< Whether partial decay can be approximated.
  /// Whether the emulator stops if a neuron with a coin is more than 1 above its threshold. If so,
  /// a declared range may stand in for the proof that it never is.
  bool checksCoins = false;
};

/// How much room the passes on time must leave.
struct Timing {
  Tick leastScale = 1;
  /// Every delay is longer than this, so that the target can put its own neurons on the way. Only
  /// the synapse that holds a Memory::Subtracts neuron between steps is exempt. Below half of the
  /// longest delay.
  Tick spare = 0;
  /// `addSplitters` serves a neuron with more synapses than this. At least 8.
  size_t maxFanOut = std::numeric_limits<uint32_t>::max();
  /// Whether step 0 must wait until a clock's spike can reach it, for the target's own clocks.
  bool leadsIn = false;

  /// The ticks that a delay must leave for splitters, if its sender has this many synapses.
  Tick margin(size_t fanOut) const;
};

/// What the passes work on. It can be copied, to try several timings.
struct Mapping {
  const Program* program;
  ChipTraits chip;
  ChipNetwork network;
  SourceMap map;
  std::vector<Model> models;  ///< For each source neuron, until `finish` moves them to `map`.

  size_t sourceNeurons() const { return program->network.neurons.size(); }
  /// The name of the source neuron that a neuron is, or serves.
  std::string nameOf(NeuronId neuron) const;
  Location locationOf(NeuronId neuron) const;
  Location locationOf(SynapseId synapse) const;
};

/// Runs the passes on neurons, from `quantise` to `checkRanges`. The program must outlive the
/// result. A target goes on with `scheduleSteps`, `addDelayLines`, `addSplitters` and `finish`.
Mapping lowerNeurons(const Program& program, const ChipTraits& chip, const TargetOptions& options);

// Each pass has a file of its name, which says what it assumes and guarantees.

/// The most spikes that each neuron can fire in a run; infinity if that is not known.
std::vector<double> boundSpikes(const Program& program);
void quantise(Mapping& mapping, std::span<const double> spikeBounds);
void addCarries(Mapping& mapping);
void addCoins(Mapping& mapping);
void normalise(Mapping& mapping);
void checkRanges(Mapping& mapping, std::span<const double> spikeBounds);

void scheduleSteps(Mapping& mapping, const Timing& timing);
/// How many neurons `addDelayLines` would add.
int64_t countDelayNeurons(const Mapping& mapping, const Timing& timing, Tick longestDelay);
void addDelayLines(Mapping& mapping, const Timing& timing, Tick longestDelay);
void addSplitters(Mapping& mapping, const Timing& timing);

/// Completes the source map, once the network has all its neurons, and hands it over.
SourceMap finish(Mapping& mapping);

}  // namespace spk::mapping
