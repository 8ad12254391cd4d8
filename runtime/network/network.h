// The flat network: what the compiler hands to a target. docs/language.md gives its meaning.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/network/ids.h"
#include "runtime/support/buffer.h"

namespace spk {

struct Neuron {
  double threshold = 0;
  double decay = 0;
  double bias = 0;
  double reset = 0;  ///< The voltage after firing, or with `subtracts` the amount taken off.
  double initial = 0;
  double p = 1;
  double currentDecay = 1;
  /// Keys this neuron's draws. It comes from the source, so no pass may change it.
  uint64_t identity = 0;
  bool subtracts = false;
  /// Fires exactly when told. No synapse ends here, and the other fields mean nothing.
  bool isInput = false;

  /// Whether it fires again and again, from any voltage, if no spike ever reaches it.
  bool drivesItself() const {
    return !isInput && p > 0 && (decay > 0 ? bias / decay > threshold : bias > 0);
  }
};

struct Synapse {
  NeuronId pre;
  NeuronId post;
  double weight;
  Tick delay;  ///< From 1 to below kNever.
};

/// One number that the host may change while the network is loaded.
struct Tunable {
  enum class Field : uint8_t { Threshold, Bias, Probability, Weight };
  Field field;
  uint32_t index;  ///< A SynapseId for a weight, and a NeuronId otherwise.
  double min;
  double max;
};

/// Synapses whose weights change with the spikes that cross them.
struct Plasticity {
  enum class Rule : uint8_t {
    /// A spike that arrives on the tick at which its target fires adds `potentiation`.
    Hebbian,
    /// Nearest pairs, Δ steps apart: firing adds `potentiation`·exp(−Δ/τ) for the latest arrival,
    /// and an arrival without firing takes off `depression`·exp(−Δ/τ) for the latest firing.
    Stdp,
  };
  Rule rule = Rule::Hebbian;
  double potentiation = 0;
  double depression = 0;
  double tau = 1;
  double min = 0;  ///< Weights are kept within [min, max].
  double max = 0;
  std::vector<SynapseId> synapses;
  LocationId location{};
};

/// Initial voltages that depend on `run_index`. They replace `Neuron::initial`.
struct RunInitials {
  std::vector<NeuronId> neurons;
  std::vector<double> values;  ///< A row for each run, a column for each of `neurons`.
};

/// The synapses from `first` up to the next span's came from one `connect`.
struct SynapseSpan {
  SynapseId first;
  LocationId location;
};

struct Network {
  Buffer<Neuron> neurons;
  /// In any order of sender. Among one sender's synapses, this is the order of summation.
  Buffer<Synapse> synapses;
  std::vector<SynapseSpan> synapseSpans;
  /// Above 1 only with fractional delays. Then no neuron has a bias, p < 1, partial decay or a way
  /// to fire without input after tick 0, so a tick can be run as if it were a step.
  Tick ticksPerStep = 1;
  std::vector<Tunable> tunables;
  std::vector<Plasticity> plasticity;
  RunInitials runInitials;

  LocationId locationOf(SynapseId synapse) const;
};

}  // namespace spk
