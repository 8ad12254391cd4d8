// The network as TrueNorth neurons, before they have cores.
//
// A *unit* is a neuron whose inputs fit one core; it will get a copy for each place that its
// spikes go to. A *line* is one sender's spikes after one delay; on each core that needs it, it
// will get an axon, or several. A *tap* is a synapse from a line, with one of the unit's weights.
#pragma once

#include <algorithm>
#include <map>
#include <span>

#include "targets/truenorth/ports.h"

namespace spk::truenorth {

/// The mapped network's neurons keep their numbers.
enum UnitId : uint32_t {};
enum LineId : uint32_t {};

/// Fires once in every step. It needs no input, so each of its axons gets a neuron of its own.
constexpr UnitId kClock{UINT32_MAX - 2};

struct Line {
  UnitId sender;
  Tick lag;  ///< From the clock, the tick of the first arrival.
  auto operator<=>(const Line&) const = default;
};

/// Switches synapses on and off with one bit of a register.
struct Knob {
  Setting setting;
  bool on;
  /// A line's lag less this is how long the spikes that keep the old value go on arriving.
  Tick lagOrigin;
};
constexpr uint32_t kNoKnob = UINT32_MAX;

struct UnitTap {
  LineId line;
  uint32_t knob;
  uint8_t slot;  ///< Indexes the unit's weights.
};

struct Unit {
  enum class Kind : uint8_t { Neuron, Input, Absent };
  Kind kind = Kind::Absent;
  bool firesOnce = false;
  bool watched = false;
  uint8_t slots = 0;  ///< How many weights it uses. The core decides which type each serves.
  NeuronId origin = kNoNeuron;
  float activity = 1;
  uint32_t firstTap = 0;
  uint32_t tapCount = 0;
  NeuronType type;
  /// Copies would each draw for themselves, so there can be only one.
  bool draws = false;
};

struct Circuit {
  Tick scale = 1;
  std::vector<Unit> units;
  std::vector<Line> lines;
  Buffer<UnitTap> taps;
  std::vector<Knob> knobs;
  std::multimap<UnitId, Setting> settings;  ///< Those in a neuron's own memory.
  std::vector<VoltagePart> voltageParts;

  int64_t neuronCount() const { return std::ranges::count(units, Unit::Kind::Neuron, &Unit::kind); }
  /// Taps on one line are neighbours.
  std::span<const UnitTap> tapsOf(UnitId unit) const {
    return {taps.data() + units[unit].firstTap, units[unit].tapCount};
  }
  /// Calls `visit` with the unit's taps on each line in turn.
  template <typename Visit>
  void forEachLine(UnitId unit, Visit visit) const {
    for (std::span<const UnitTap> rest = tapsOf(unit); !rest.empty();) {
      size_t count = 1;
      while (count < rest.size() && rest[count].line == rest[0].line) ++count;
      visit(rest[0].line, rest.first(count));
      rest = rest.subspan(count);
    }
  }
};

}  // namespace spk::truenorth
