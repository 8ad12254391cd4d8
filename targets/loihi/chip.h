// A chip's limits and costs. loihi1.json is the built-in one, and docs/loihi.md explains each key.
#pragma once

#include <string>
#include <vector>

#include "runtime/session/target.h"
#include "targets/mapping/partition.h"

namespace spk::loihi {

constexpr int kFewestDelayBits = 3;
constexpr int kMostDelayBits = 6;

struct CoreLimits {
  int compartments;
  int accumulators;  ///< A compartment takes 2^delayBits of them.
  int inputAxons;
  int outputAxons;
  int synapseWords;
  int wordsPerAxon;
  int compartmentProfiles;
  int thresholdProfiles;
  int synapseFormats;
  int longestDelay;

  int compartmentsWith(int delayBits) const {
    return std::min(compartments, accumulators >> delayBits);
  }
  /// In ticks, of which the first is the message's own.
  Tick longestDelayWith(int delayBits) const {
    return std::min(longestDelay, (1 << delayBits) - 1);
  }
  /// The most synapses of one neuron that can each have an axon. One takes up to three words.
  int64_t mostSenders() const { return std::min(inputAxons, synapseWords / 3); }
};

struct HostLimits {
  int spikeProbesPerChip;
  double nanosecondsPerWord;  ///< To load a word, or to read a probe.
};

struct Cost {
  double picojoules;
  double nanoseconds;
};

struct Costs {
  Cost compartment;
  Cost activeCompartment;  ///< On top of `compartment`.
  Cost spike;
  Cost messageOut;
  Cost messageIn;
  Cost synapse;
  Cost hopAcross;
  Cost hopDown;
};

/// The time that the barrier takes from this many tiles on.
struct BarrierTime {
  int tiles;
  double nanoseconds;
};

struct Chip {
  mapping::Board board;
  CoreLimits core;
  HostLimits host;
  int linkBuffer;  ///< In messages.
  Costs costs;
  std::vector<BarrierTime> barrier;

  /// The built-in chip, as changed by --chip and --chips.
  static Chip from(const TargetOptions& options);
  /// Keys that the text leaves out keep their built-in values.
  static Chip parse(std::string_view json);
  std::string serialize() const;
};

}  // namespace spk::loihi
