// The dynamics of some consecutive cores, bit for bit.
//
// The chip sweeps every compartment at every tick. Here one is skipped while it *rests*: while
// another tick without input would leave it as it is, and could not fire it.
#pragma once

#include <array>

#include "runtime/engine/draw.h"
#include "runtime/engine/kernel.h"
#include "targets/loihi/circuit.h"

namespace spk::loihi {

/// What the cost model needs to know of a core.
struct Activity {
  int32_t charged = 0;  ///< Compartments with a voltage, or that do not rest.
  int32_t woken = 0;    ///< Others that had input at `wokenAt`.
  Tick wokenAt = -1;
};

enum class Overflow : uint8_t {
  Stops,  ///< Throws mapping::OutOfRange at a wrap or clamp that may change a spike.
  Wraps,  ///< Goes on, as the chip does.
};

class Cores final : public Kernel {
 public:
  /// Runs the cores from `first` to before `end`, and keeps their part of `activity`.
  Cores(const Circuit& circuit, uint32_t first, uint32_t end, std::span<Activity> activity,
        Overflow overflow);

  void reset(const RunKey& key) override;
  Tick nextEvent(Tick now) override;
  /// The list is sorted.
  std::span<const NeuronId> update(Tick tick) override;
  void send(Tick tick, std::span<const NeuronId> senders) override;

  bool holds(uint32_t compartment) const { return compartment - first_ < cells_.size(); }
  /// To be called when a compartment's registers have changed.
  void wake(uint32_t compartment);
  /// After the ticks before `now`; v is without noise if it rests.
  CxState state(uint32_t compartment, Tick now) const;
  bool wasClamped(uint32_t compartment) const { return cells_[compartment - first_].clamped; }
  /// Uniform on 0 … 255.
  int32_t randomByte(uint32_t compartment, Tick tick) const;

 private:
  static constexpr size_t kRing = 64;

  struct Cell {
    int32_t u = 0;
    int32_t v = 0;
    int64_t arrivals = 0;  ///< In units.
    Tick updatedAt = -1;
    uint8_t refractory = 0;
    bool awake = false;
    bool charged = false;
    bool clamped = false;  ///< Its v is higher than it should be.
  };
  struct Arrival {
    uint32_t cell;
    int32_t weight;
  };
  /// A core's shared settings.
  struct Bounds {
    int32_t lowest;
    int32_t highest;
    int32_t leastNoise;
    int32_t noiseStep;
  };

  /// Returns whether it fires.
  bool step(uint32_t compartment, Cell& cell, const Soma& soma, Tick tick);
  bool rests(const Cell& cell, const Soma& soma) const;
  void checkOverflow(uint32_t compartment, bool spoilsSpikes, Tick tick) const;

  const Circuit& circuit_;
  uint32_t firstCore_;
  uint32_t first_;
  std::span<Activity> activity_;
  Overflow overflow_;
  std::vector<Bounds> bounds_;
  DrawKey key_{};

  Buffer<Cell> cells_;
  std::vector<uint32_t> awake_;
  std::vector<NeuronId> fired_;
  /// What arrives at each of the coming ticks, modulo kRing, and a bit for each that is not empty.
  std::array<std::vector<Arrival>, kRing> ring_;
  uint64_t pending_ = 0;
};

}  // namespace spk::loihi
