// How a chip's run is read as the source's. Every chip image carries one beside its manifest.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/network/network.h"
#include "targets/mapping/chip_network.h"

namespace spk::mapping {

/// The source's tick t runs at the chip's tick `scale` · t + `leadIn`.
struct TimeMap {
  Tick scale = 1;
  Tick leadIn = 0;

  /// kNever for a tick so late that no run gets there.
  Tick chipTick(Tick tick) const {
    return tick >= (kNever - leadIn) / scale ? kNever : scale * tick + leadIn;
  }
  /// The first of the chip's ticks after the source's tick − 1 has run.
  Tick startOf(Tick tick) const { return tick == 0 ? 0 : std::min(kNever, chipTick(tick - 1) + 1); }
};

/// A source neuron's parameters, and what the chip's numbers for it mean.
struct Model {
  Neuron neuron;  ///< Without its identity.
  double unit = 1;
  /// The source's voltage is `unit` · (the chip's + `offset`), and so is its threshold.
  int64_t offset = 0;
  /// What a synapse has yet to add to the chip's voltage after a spike.
  int64_t afterSpike = 0;
  bool forgets = false;
  /// Whether inhibition too strong for the chip was weakened, so that its voltage is unknown.
  bool weakened = false;
};

/// A helper that fires `lead` ticks before a step in which a source neuron's draw fails.
struct Veto {
  NeuronId neuron;
  NeuronId coin;
  Tick lead;
  int64_t weight;  ///< Held back from the neuron's voltage for that step.
};

/// What the chip relies on and the compiler could not prove: from `delay` ticks after a spike of
/// `pre`, or from the start if there is none, `post` does not fire. The host checks it.
struct Guard {
  enum class Reason : uint8_t { WeakenedInhibition, LoweredThreshold, Timer };
  NeuronId pre;
  NeuronId post;
  Tick delay;
  Reason reason;
};

/// The consecutive registers that hold a tunable.
struct Dial {
  Tunable tunable;
  NeuronId neuron;  ///< The one it belongs to, or that its synapse ends on.
  RegisterId first;
  uint32_t count = 1;
};

struct SourceMap {
  TimeMap time;
  uint32_t chipNeurons = 0;  ///< With inputs and helpers.

  std::vector<Model> models;
  // For each source neuron:
  Buffer<uint32_t> modelOf;
  Buffer<uint32_t> fanOut;
  Buffer<Tick> longestDelay;

  RunInitials runInitials;
  std::vector<Veto> vetoes;  ///< In order of neuron.
  std::vector<Guard> guards;
  std::vector<Register> registers;
  std::vector<Dial> dials;  ///< By TunableId.

  bool mayRound = false;  ///< Compiled with --approximate.
  bool rounded = false;   ///< Some deterministic value was rounded.
  bool draws = false;
  /// For the report: what was rounded, and what was left unproved.
  std::vector<std::string> notes;

  uint64_t sourceSynapses() const;

  /// One JSON object.
  std::string serialize() const;
  /// Checks every index, so the result is safe whoever wrote the text.
  static SourceMap parse(std::string_view json, size_t sourceNeurons);
};

}  // namespace spk::mapping
