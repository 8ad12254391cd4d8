// Follows a run in the source's terms, and checks what the compiler could not prove.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include "runtime/network/manifest.h"
#include "targets/mapping/source_map.h"

namespace spk::mapping {

class Witness {
 public:
  Witness(const SourceMap& map, const Manifest& manifest);

  void reset();
  /// Throws a located Error if the spike cannot be trusted.
  void onSpike(NeuronId neuron, Tick tick);
  /// Takes a helper's spike, at a tick of the chip.
  void onHelperSpike(NeuronId helper, Tick chipTick);

  bool firedAt(NeuronId neuron, Tick tick) const { return lastSpike_[neuron] == tick; }
  /// The veto that a neuron was under at a recent tick, if any.
  const Veto* vetoAt(NeuronId neuron, Tick tick) const;
  /// One past the last tick at which a spike was sent or will arrive.
  Tick busyUntil() const { return busyUntil_; }
  uint64_t synapticEvents() const { return synapticEvents_; }

  /// The Error for a neuron that has left the chip's range.
  Error outOfRange(NeuronId neuron, Tick tick, std::string_view cause) const;

 private:
  /// Coins are tossed a few steps ahead, so a veto's latest steps are kept as bits.
  struct History {
    Tick latest = -1;
    uint64_t steps = 0;
  };
  struct Ban {
    Tick from = kNever;
    Guard::Reason reason{};
  };

  void enforceGuards(NeuronId neuron, Tick tick);

  const SourceMap& map_;
  const Origins& origins_;
  double ticksPerStep_;
  Buffer<Tick> lastSpike_;
  Tick busyUntil_ = 0;
  uint64_t synapticEvents_ = 0;

  llvm::DenseMap<uint32_t, uint32_t> vetoOf_;  ///< By its neuron, and by its coin.
  std::vector<History> histories_;
  Lists<uint32_t> guardsFrom_;
  std::vector<Ban> bans_;  ///< For each neuron, if there are guards.
};

}  // namespace spk::mapping
