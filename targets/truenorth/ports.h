// Where the host meets a compiled model: pins, and the memory that holds each register.
#pragma once

#include <algorithm>
#include <vector>

#include "targets/mapping/chip_network.h"
#include "targets/truenorth/model/model.h"

namespace spk::truenorth {

/// A spike of `input` must reach `axon` after `lag` ticks.
struct InputPin {
  NeuronId input;
  AxonId axon;
  Tick lag;

  Tick sendingTick(Tick fired) const { return std::min(fired + lag - 1, kNever); }
};

/// The model's `neuron` sends the spikes of the source's to this pin, `late` ticks after them.
struct OutputPin {
  NeuronId source;
  NeuronId neuron;
  Tick late;
};

constexpr int64_t floorDiv(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }
constexpr int64_t floorMod(int64_t a, int64_t b) { return a - floorDiv(a, b) * b; }

/// One digit of a number that is spread over several neurons or synapses.
struct Digit {
  int64_t offset = 0;
  int64_t unit = 1;
  int64_t radix = 0;  ///< 0 for the top digit, which takes all that is left.

  int64_t of(int64_t value) const {
    const int64_t units = floorDiv(value + offset, unit);
    return radix == 0 ? units : floorMod(units, radix);
  }
};

/// One place in the cores' memory that follows a register.
struct Setting {
  enum class Kind : uint8_t { Synapse, Threshold, Potential, Chance };
  Kind kind;
  mapping::RegisterId source;
  Digit digit;
  Tick lag = 0;  ///< It is written this late, so that spikes under way keep the old value.
  NeuronId neuron{};
  uint8_t axon = 0;  ///< For a synapse.
};

/// A neuron whose potential is one digit of a voltage that is spread over several.
struct VoltagePart {
  NeuronId whole;
  uint32_t part;  ///< Indexes `Ports::neuronOf`.
  int64_t unit;
  int64_t padding;  ///< The parts add up to this much more than the voltage, except after a spike.
  int64_t lent;     ///< And to this much less, until its threshold is set.
};

struct Ports {
  std::vector<InputPin> inputs;  ///< In order of input.
  std::vector<OutputPin> outputs;
  /// For each neuron of the mapped network, and then each further helper, its first copy in the
  /// model, or kNoNeuron.
  std::vector<NeuronId> neuronOf;
  /// For each neuron of the model, the source neuron that it is or serves, or kNoNeuron if unused.
  Buffer<NeuronId> ownerOf;
  std::vector<Setting> settings;          ///< In order of register.
  std::vector<VoltagePart> voltageParts;  ///< In order of the whole.
};

/// The leak of a neuron that reaches its threshold of 1 exactly, and then fires `chance` times in
/// 256.
inline Amount leakForChance(int chance) {
  if (chance == mapping::kCertain) return {};
  return {-1, static_cast<uint8_t>(mapping::kCertain - 1 - chance), true};
}

}  // namespace spk::truenorth
