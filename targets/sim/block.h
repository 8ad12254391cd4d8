// The simulator's kernel.
#pragma once

#include <optional>

#include "runtime/engine/kernel.h"
#include "targets/sim/inbox.h"
#include "targets/sim/learner.h"
#include "targets/sim/neurons.h"

namespace spk::sim {

template <template <typename> typename Part>
using ForAnyWeight = std::variant<Part<int8_t>, Part<int16_t>, Part<int32_t>, Part<double>>;

class alignas(64) Block final : public Kernel {
 public:
  template <typename Weight>
  Block(const Tables& tables, Wiring<Weight>& wiring, NeuronRange range, RowParts parts,
        CoinOverride coins)
      : tables_(tables),
        range_(range),
        parts_(parts),
        neurons_(tables, range, std::move(coins)),
        inbox_(std::in_place_type<Inbox<Weight>>, tables, wiring, range, parts) {
    if constexpr (std::is_floating_point_v<Weight>) {
      if (!tables.learning.empty()) learner_.emplace(tables, range, wiring.ownWeights.data());
    }
  }

  void reset(const RunKey& key) override;
  Tick nextEvent(Tick now) override;
  std::span<const NeuronId> update(Tick tick) override;
  void send(Tick tick, std::span<const NeuronId> senders) override;
  Tick step(Tick now, std::span<const NeuronId> unsent, std::span<const NeuronId>& fired) override;

  /// Fills in the block's share of a state, whose `now` and sizes are set.
  void save(MachineState& state);
  /// Comes straight after `reset`.
  void restore(const MachineState& state);

  /// Moves to other wiring, with all that is in flight.
  void rewire(Wiring<double>& wiring, Tick now);

  NeuronRange range() const { return range_; }
  Neurons& neurons() { return neurons_; }
  uint64_t synapticEvents() const { return synapticEvents_; }

 private:
  const Tables& tables_;
  NeuronRange range_;
  RowParts parts_;
  Neurons neurons_;
  ForAnyWeight<Inbox> inbox_;
  std::optional<Learner> learner_;
  uint64_t synapticEvents_ = 0;
};

}  // namespace spk::sim
