// Adds units to a circuit, and notes how much time they would need.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <optional>

#include "targets/truenorth/lowering/circuit.h"
#include "targets/truenorth/lowering/palette.h"

namespace spk::truenorth {

/// A synapse of any weight.
struct Term {
  Line line;
  int64_t weight;
  uint32_t knob = kNoKnob;

  Term earlier(Tick ticks) const { return {{line.sender, line.lag - ticks}, weight, knob}; }
};
using Terms = std::vector<Term>;

/// What a step has room for, or what a circuit needs of it.
struct Pace {
  Tick scale = 1;
  Tick reach = 0;       ///< How many ticks early a neuron may take its inputs.
  Tick splitters = 0;   ///< How many ticks are then left for splitters, on every line.
  bool clocks = false;  ///< Whether a clock's spike can be there in time for step 0.

  /// Returns false if there was room already.
  bool makeRoomFor(const Pace& need) {
    const Pace wider{std::max(scale, need.scale), std::max(reach, need.reach), splitters,
                     clocks || need.clocks};
    return std::exchange(*this, wider) != wider;
  }
  bool operator==(const Pace&) const = default;
};

class CircuitBuilder {
 public:
  CircuitBuilder(int axons, const Pace& pace) : axons_(axons), pace_(pace) {
    circuit.scale = pace.scale;
  }

  int axons() const { return axons_; }
  const Pace& pace() const { return pace_; }

  /// A further unit that serves the same source neuron.
  UnitId addHelper(UnitId served);
  /// Gives a unit its neuron and its synapses, unless they would take more axons than a core has.
  [[nodiscard]] bool define(UnitId unit, NeuronType type, Terms terms, const Palette& hint = {});
  /// For terms that were made to fit.
  void defineFitting(UnitId unit, const NeuronType& type, Terms terms, const Palette& hint = {});

  /// Makes a field of the unit's neuron follow a register, if there is one.
  void follow(std::optional<mapping::RegisterId> source, UnitId unit, Setting::Kind kind,
              Digit digit = {}) {
    if (source) circuit.settings.emplace(unit, Setting{kind, *source, digit});
  }

  Circuit circuit;
  /// If the pace has no room for this, the circuit is worthless, and is built again.
  Pace need;

 private:
  const Decomposition& decomposeOnce(const WeightCounts& weights, const Palette& hint);
  LineId idOf(Line line);

  int axons_;
  Pace pace_;
  llvm::DenseMap<std::pair<uint32_t, Tick>, LineId> lineIds_;
  std::map<std::pair<WeightCounts, Palette>, Decomposition> decompositions_;
};

/// Adds up the terms on each line, apart from those with knobs, and drops zeros.
void mergeTerms(Terms& terms);
std::vector<Terms> splitEvenly(const Terms& terms, size_t parts);

}  // namespace spk::truenorth
