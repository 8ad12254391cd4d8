// TrueNorth's own passes, in order. Each has a file of its name, which says what it assumes and
// guarantees; docs/truenorth.md explains the circuits.
#pragma once

#include <optional>

#include "targets/mapping/passes.h"
#include "targets/truenorth/chip.h"
#include "targets/truenorth/lowering/circuit_builder.h"
#include "targets/truenorth/lowering/vacancies.h"

namespace spk::truenorth {

/// What one neuron of the mapped network must do.
struct Sum {
  UnitId unit;
  mapping::Memory memory;
  Terms terms;        ///< They all arrive on the tick of a step.
  Tick firstTick;     ///< That of step 0.
  int64_t threshold;  ///< It fires on reaching this.
  int64_t initial = 0;
  /// How far above its threshold it may be after firing, while it must wait for the next step.
  int64_t backlog = 0;
  /// How much is taken off at first for each step, and given back in the next.
  int64_t lent = 0;
  std::optional<mapping::RegisterId> initialRegister;
  /// Whether few other wide sums read its lines. Pools would share axons, and counters do not.
  bool mayCount = false;
};

/// A neuron with memory, and all the room there is below its threshold.
inline NeuronType integrator(mapping::Memory memory, int64_t threshold, int64_t initial) {
  return {.threshold = static_cast<int32_t>(threshold),
          .floor = kMaxThreshold,
          .resetMode = memory == mapping::Memory::Keeps ? ResetMode::Normal : ResetMode::Linear,
          .initial = static_cast<int32_t>(initial)};
}

void buildUnits(const mapping::Mapping& mapping, CircuitBuilder& builder);
/// `taken` ticks of the pace's reach are already used.
void spreadSum(Sum sum, Tick taken, CircuitBuilder& builder);
/// The most spikes that pools would play for the terms in one step.
int64_t spikesInTrains(const Terms& terms);
/// `taken` is as for `spreadSum`. Returns it with the counters' own ticks, if any are worthwhile.
Tick addCounters(Sum& sum, Tick taken, CircuitBuilder& builder);

/// Units that share lines, directly or through others.
struct Clusters {
  mapping::Lists<UnitId> members;
  std::vector<int64_t> axons;      ///< The least that each needs.
  mapping::Lists<UnitId> readers;  ///< Of each line but the clock's.
  /// For each line, a type that suits all its readers, or kAnyType.
  std::vector<uint8_t> preferredType;
};
constexpr uint8_t kAnyType = kAxonTypes;

Clusters findClusters(const Circuit& circuit);

struct PackedCore {
  struct Axon {
    LineId line;
    uint8_t type;
  };
  std::vector<UnitId> units;
  std::vector<Axon> axons;
};

struct Packing {
  std::vector<PackedCore> cores;
  Buffer<uint8_t> axonOfTap;
};

/// `widths` says how many neurons to keep for each unit. `axonsKept` is as for Vacancies.
Packing packCores(const Circuit& circuit, Clusters& clusters, std::span<const int> widths,
                  Room core, float axonsKept);

/// Nothing if some unit has more places to reach than it has time for.
std::optional<Packing> countCopies(const Circuit& circuit, const Chip& chip, float axonsKept,
                                   Console& console);

struct Wiring {
  Model model;
  Ports ports;
  std::vector<Room> used;  ///< Of each core.
  Buffer<float> activity;  ///< Of each neuron of the model, in a typical run.
  /// Units whose delay lines hold only one spike in the whole run.
  std::vector<UnitId> timed;
  int64_t relays = 0;
  int64_t clocks = 0;
};

Wiring wireCores(const Circuit& circuit, const Packing& packing, const Chip& chip);
/// Returns `first`, or a wiring with fewer cores.
Wiring mixCores(const Circuit& circuit, Wiring first, const Chip& chip, Console& console);

void nameCorelets(const Origins& origins, Wiring& wiring);
std::vector<Site> placeCores(const Wiring& wiring, const Chip& chip);

}  // namespace spk::truenorth
