// The simulator. docs/engine.md says how it works.
#pragma once

#include <functional>

#include "runtime/session/target.h"

namespace spk::sim {

const Target& target();

/// Decides whether a neuron with 0 < p < 1, which is above its threshold at a tick, fires.
using CoinOverride = std::function<bool(NeuronId, Tick)>;

struct BootOptions {
  int threads = 1;
  /// How many parts to cut the network into, where it has the neurons; 0 to choose by its size.
  int blocks = 0;
  /// Replaces the draws. It is called on one thread, in order of tick.
  CoinOverride coins;
};

/// Like Image::boot, for an image that came from `target()`.
std::unique_ptr<Machine> boot(const Image& image, const BootOptions& options);

}  // namespace spk::sim
