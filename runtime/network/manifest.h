// How the host uses a network: what goes in, what is watched, and when to stop. Every image format
// carries the same manifest, in the source's neurons and ticks.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/network/coding.h"
#include "runtime/network/network.h"
#include "runtime/network/origins.h"

namespace spk {

struct Input {
  std::string name;
  /// `undefined` for an input that is given as spike times.
  SignalType type;
  NeuronId first{};   ///< Its neurons are consecutive.
  int64_t least = 0;  ///< The spikes spell each value less this, so that values can be negative.
  /// The spikes that it has unless it is given others: one train for all runs, or one for each.
  std::vector<std::vector<Spike>> trains;
  /// Whether the circuit relies on the window. If not, spikes may be fed at any time.
  bool windowed = true;
  /// Whether it is part of the circuit, as a constant is, and so can never be given a new value.
  bool fixed = false;
  /// For an input that takes a stimulus, with a row of numbers for each step: what a spike of each
  /// of a line's neurons is worth. If there are several, they form a last axis.
  std::vector<double> levels;

  uint32_t count() const { return sizeOf(type.neuronShape()); }
};

/// A moment: a tick counted from the first spike of `anchor`, or from 0 if there is none.
struct Moment {
  NeuronId anchor = kNoNeuron;
  Tick offset = 0;
  bool operator==(const Moment&) const = default;
};

/// A spike of `neuron` counts `lag` ticks later, `weight` times, towards one element of a probe.
struct Tap {
  NeuronId neuron;
  uint32_t element;
  Tick lag = 0;
  double weight = 1;
};

struct Probe {
  enum class Kind : uint8_t { Times, Count, BinnedCount, First, Last, Voltage, Weights, Signal };
  Kind kind = Kind::Count;
  SignalType type;  ///< Only the shape matters, unless this is a signal.
  /// In order of element. An element of a signal is a lane of a value.
  Buffer<Tap> taps;
  std::vector<SynapseId> synapses;  ///< For Weights.
  /// For BinnedCount: a bin opens at each spike of `clock` or, if there is none, every `period`.
  NeuronId clock = kNoNeuron;
  Tick period = 0;
  /// For Signal: its window, which `done` ends if that comes before the type's length.
  Moment start;
  std::optional<Moment> done;
  LocationId location{};
  /// For a Signal that is a number at each step: each element's weighted spikes pass two leaky
  /// integrators in a row, which keep these shares of their values from one step to the next.
  std::vector<std::array<double, 2>> keeps;
};

struct Manifest {
  Tick ticksPerStep = 1;
  int64_t runs = 1;
  std::optional<Tick> stopAfter;
  std::vector<NeuronId> stopWhen;
  /// A neuron that keeps the network from ever falling silent, if one is known.
  NeuronId selfDriven = kNoNeuron;
  std::vector<Input> inputs;
  std::vector<Probe> probes;
  Origins origins;
  /// How outputs follow from probes. The compiler writes and reads this; the runtime carries it.
  std::string readouts;

  /// Marks each neuron whose spikes a probe or a stop condition needs.
  std::vector<bool> watchedNeurons() const;

  /// One JSON object.
  std::string serialize() const;
  /// Checks every index against `origins`, so the result is safe whoever wrote the text.
  static Manifest parse(std::string_view json);
};

/// The compiler's result.
struct Program {
  Network network;
  Manifest manifest;
};

}  // namespace spk
