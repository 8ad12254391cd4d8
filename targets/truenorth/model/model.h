// A TrueNorth model, as IBM's tools describe it: what is in every core's memory.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "runtime/network/ids.h"
#include "runtime/support/buffer.h"

namespace spk::truenorth {

constexpr int kCoreSize = 256;  ///< Axons, and neurons.
constexpr int kAxonTypes = 4;
constexpr int kMaxWeight = 255;  ///< Also the largest leak.
constexpr int kMaxDelay = 15;
constexpr int kMaxThresholdBits = 18;
constexpr int32_t kMaxThreshold = (1 << kMaxThresholdBits) - 1;  ///< For both α and β.
constexpr int32_t kMaxPotential = 393'216;
constexpr int kMaxChips = 64;
constexpr int kMaxCores = kMaxChips * 4096;

constexpr int32_t kNowhere = -1;
constexpr int32_t kFirstOutputCore = -32;  ///< Then −33, and so on, each with 256 pins.

/// One bit for each axon, or for each neuron, of a core.
struct CoreBits {
  std::array<uint64_t, kCoreSize / 64> words{};

  bool operator[](int index) const { return (words[index / 64] >> (index % 64) & 1) != 0; }
  void set(int index) { words[index / 64] |= uint64_t{1} << (index % 64); }
  void clear(int index) { words[index / 64] &= ~(uint64_t{1} << (index % 64)); }
  int count() const {
    int total = 0;
    for (const uint64_t word : words) total += std::popcount(word);
    return total;
  }
  template <typename Visit>
  void forEach(Visit visit) const {
    for (int w = 0; w < kCoreSize / 64; ++w) {
      for (uint64_t rest = words[w]; rest != 0; rest &= rest - 1) {
        visit(w * 64 + std::countr_zero(rest));
      }
    }
  }
  auto operator<=>(const CoreBits&) const = default;
};

/// 64 hexadecimal digits. Bit 0 is the first digit's top bit, as in IBM's files.
std::string hexOf(const CoreBits& bits);

/// A weight or a leak. A stochastic one adds only its sign, (magnitude + 1) times in 256.
struct Amount {
  int8_t sign = 1;
  uint8_t magnitude = 0;
  bool stochastic = false;

  static Amount of(int value) {
    return {static_cast<int8_t>(value < 0 ? -1 : 1), static_cast<uint8_t>(std::abs(value))};
  }
  int value() const { return sign * magnitude; }
  auto operator<=>(const Amount&) const = default;
};

/// γ: what crossing a threshold does to the potential.
enum class ResetMode : uint8_t { Normal, Linear, None };

struct NeuronType {
  std::array<Amount, kAxonTypes> weights;
  Amount leak;
  bool leakReversal = false;  ///< ε: the leak is multiplied by the potential's sign.
  int32_t threshold = 1;      ///< α
  int32_t floor = 0;          ///< β: the negative threshold is −β.
  bool saturates = true;      ///< κ: the potential stays at −β, and is not reset.
  uint8_t noiseBits = 0;      ///< TM: a random number of this many bits adds to the thresholds.
  ResetMode resetMode = ResetMode::Normal;
  int8_t resetSign = 1;
  uint8_t resetBits = 0;
  int32_t initial = 0;

  int32_t noiseMask() const { return (1 << noiseBits) - 1; }
  int32_t reset() const { return resetSign * ((1 << resetBits) - 1); }
  auto operator<=>(const NeuronType&) const = default;
};

/// One of a core's 256 neurons.
struct CoreNeuron {
  uint32_t type = 0;  ///< Indexes Model::types.
  int32_t destCore = kNowhere;
  int16_t destAxon = 0;
  uint8_t delay = 1;

  bool used() const { return type != 0; }
  bool reachesCore() const { return used() && destCore >= 0; }
  bool isOutput() const { return destCore <= kFirstOutputCore; }
  /// For an output.
  int32_t pin() const { return (kFirstOutputCore - destCore) * kCoreSize + destAxon; }
  bool operator==(const CoreNeuron&) const = default;
};

struct alignas(64) Crossbar {
  std::array<CoreBits, kCoreSize> rows;  ///< For each axon, the neurons that it reaches.
  std::array<uint8_t, kCoreSize> axonTypes{};

  int synapseCount() const;
  auto operator<=>(const Crossbar&) const = default;
};

/// The corelet that a core belongs to.
struct Corelet {
  std::string name;
  int64_t id = 0;
  std::vector<int64_t> ancestors;  ///< The parent first; none at the top.
  bool operator==(const Corelet&) const = default;
};

struct Core {
  Crossbar crossbar;
  std::array<CoreNeuron, kCoreSize> neurons;
  uint32_t seed = 0;
  Corelet corelet;

  int neuronCount() const;
  bool operator==(const Core&) const = default;
};

struct Model {
  /// Type 0 marks an unused neuron, which never fires.
  std::vector<NeuronType> types = {NeuronType()};
  Buffer<Core> cores;  ///< A core's id is its index.

  /// Neurons are numbered core by core.
  const CoreNeuron& operator[](NeuronId id) const {
    return cores[id / kCoreSize].neurons[id % kCoreSize];
  }
  size_t neuronSlots() const { return cores.size() * kCoreSize; }
  uint64_t neuronCount() const;
  uint64_t synapseCount() const;
  bool operator==(const Model&) const = default;
};

/// Axons are numbered core by core, too.
enum AxonId : uint32_t {};

constexpr NeuronId neuronAt(size_t core, int index) { return NeuronId(core * kCoreSize + index); }
constexpr AxonId axonAt(size_t core, int index) { return AxonId(core * kCoreSize + index); }

/// A spike from the host. The core integrates it on the tick after `tick`.
struct Stimulus {
  Tick tick;
  AxonId axon;
  auto operator<=>(const Stimulus&) const = default;
};

}  // namespace spk::truenorth
