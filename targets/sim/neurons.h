// A block's neurons, in the narrowest lanes that give what doubles would.
#pragma once

#include <deque>
#include <variant>

#include "runtime/session/machine_state.h"
#include "targets/sim/passive.h"
#include "targets/sim/step.h"

namespace spk::sim {

class Neurons {
 public:
  Neurons(const Tables& tables, NeuronRange range, CoinOverride coins);

  void reset(const RunKey& key);
  // As Block's.
  void save(MachineState& state);
  void restore(const MachineState& state);

  /// Whether a neuron may fire without input.
  bool anyAwake() {
    if (!visitsAreKnown_) findAwake();
    return cells_.visits.size > 0;
  }
  /// The chunks that the next `visit` updates. Valid after `anyAwake`.
  ChunkList& visits() { return cells_.visits; }
  /// Roughly how many chunks are always awake.
  size_t restlessChunks() const { return restlessChunks_; }

  // Each runs a tick and returns the neurons that fire. `arrivals` starts at the block's first
  // neuron, and is left zero.
  template <typename Sum>
  std::span<const NeuronId> sweep(Tick tick, Sum* arrivals) {
    if (cells_.fades && cells_.sweptUntil < tick) catchUp(listAll(), tick);
    visitsAreKnown_ = false;
    if (!isClassified_) classify();
    return step(
        tick, arrivals, [&](const auto& routines) -> auto& {
          return isSmall_ ? routines.sweepAtOnce : routines.sweep;
        });
  }
  template <typename Sum>
  std::span<const NeuronId> visit(Tick tick, Sum* arrivals) {
    catchUp({cells_.visits.chunks.data(), cells_.visits.size}, tick);
    return step(
        tick, arrivals, [](const auto& routines) -> auto& { return routines.visit; });
  }

  /// Whether `receive` may stand in for `visit`. Valid after `anyAwake`.
  bool arePassive() {
    if (!isClassified_) classify();
    return allPassive_ && !cells_.fades && cells_.visits.size == 0;
  }
  /// Runs a tick on just the neurons that are reached.
  template <typename Sum>
  std::span<const NeuronId> receive(std::span<const Arrival<Sum>> arrivals) {
    auto* const narrow = std::get_if<Lanes<int16_t>>(&lanes_);
    return finish(narrow ? passive::receive(cells_, *narrow, arrivals)
                         : passive::receive(cells_, std::get<Lanes<int32_t>>(lanes_), arrivals));
  }

  double voltage(NeuronId neuron, Tick now);
  void tune(NeuronId neuron, Tunable::Field field, double value, Tick now);
  /// Needed before arrivals come as doubles.
  void widenToDoubles() { chooseLanes(sizeof(double)); }

 private:
  template <typename Sum>
  std::span<const NeuronId> step(Tick tick, Sum* arrivals, auto&& stepsOf) {
    return finish(std::visit(
        [&]<typename Lane>(Lanes<Lane>& lanes) {
          const auto& steps = stepsOf(std::get<Routines<Lane>>(routines_));
          return std::get<Step<Lane, Sum>>(steps)(cells_, lanes, arrivals, tick);
        },
        lanes_));
  }
  std::span<const NeuronId> finish(Outcome outcome) {
    if (outcome.needsWiderLanes) widen();
    return {cells_.fired.data(), outcome.fired};
  }

  void shareModels();
  ChunkModel& ownModel(uint32_t chunk);
  void chooseLanes(size_t leastWidth);
  template <typename Lane>
  bool tryLanes();
  void classify();
  size_t laneWidth() const;
  void widen() { chooseLanes(laneWidth() + 1); }
  double storedVoltage(size_t index) const;
  void setInitial(size_t index, double value);
  void noteInitial(size_t index, double value);

  std::span<const uint32_t> listAll();
  void findAwake();
  void catchUp(std::span<const uint32_t> chunks, Tick now);

  const Tables& tables_;
  const AllRoutines& routines_ = bestRoutines();
  Cells cells_;
  std::variant<Lanes<int16_t>, Lanes<int32_t>, Lanes<double>> lanes_;
  std::vector<const ChunkModel*> models_;  ///< One for each profile.
  std::deque<ChunkModel> tunedModels_;     ///< The last of `models_`. Each has one chunk.
  bool visitsAreKnown_ = false;
  bool isClassified_ =
      false;  ///< Whether `allPassive_` and `Cells::stretches` follow the profiles.
  bool allPassive_ = false;
  bool isSmall_ = false;
  size_t restlessChunks_ = 0;
};

}  // namespace spk::sim
