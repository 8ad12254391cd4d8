// Programs for the chips' tests: built by hand, or drawn at random from a seed.
#pragma once

#include <algorithm>
#include <random>

#include "runtime/network/manifest.h"

namespace spk::testing {

/// Builds a Program whose n-th population or input is called "p<n>", and stands on line n + 1.
struct ProgramBuilder {
  Program program;

  Network& network() { return program.network; }
  Group& lastGroup() { return program.manifest.origins.groups.back(); }

  /// Returns the first of `count` equal neurons.
  NeuronId add(Neuron neuron, uint32_t count = 1) {
    Origins& origins = program.manifest.origins;
    const auto first = NeuronId(network().neurons.size());
    const auto line = static_cast<uint32_t>(origins.locations.size());
    origins.locations.push_back({"test.spk", static_cast<int>(line) + 1});
    origins.groups.push_back({"p" + std::to_string(line), {count}, first, count, LocationId{line}});
    for (neuron.identity = first; neuron.identity < first + count; ++neuron.identity) {
      network().neurons.push_back(neuron);
    }
    return first;
  }

  /// An input line for each list of ticks. If `fixed`, the compiler may rely on them.
  NeuronId input(const std::vector<std::vector<Tick>>& lines, bool fixed = false) {
    const NeuronId first = add({.isInput = true}, lines.size());
    std::vector<Spike> train;
    for (uint32_t line = 0; line < lines.size(); ++line) {
      for (const Tick tick : lines[line]) train.push_back({tick, NeuronId{first + line}});
    }
    std::ranges::sort(train);
    program.manifest.inputs.push_back(
        {lastGroup().name, {.shape = lastGroup().shape}, first, 0, {train}, false, fixed});
    return first;
  }

  SynapseId connect(uint32_t pre, uint32_t post, double weight = 1, Tick delay = 1) {
    network().synapses.push_back({NeuronId{pre}, NeuronId{post}, weight, delay});
    return SynapseId(network().synapses.size() - 1);
  }

  TunableId tunable(Tunable::Field field, uint32_t index, double min, double max) {
    network().tunables.push_back({field, index, min, max});
    return TunableId(network().tunables.size() - 1);
  }
};

/// The spikes of all a program's inputs, sorted.
inline std::vector<Spike> inputSpikes(const Program& program) {
  std::vector<Spike> spikes;
  for (const Input& input : program.manifest.inputs) {
    spikes.insert(spikes.end(), input.trains.front().begin(), input.trains.front().end());
  }
  std::ranges::sort(spikes);
  return spikes;
}

/// What a random network may have. Its voltages stay within about `steps` · `fanIn` · `maxWeight`.
struct NetworkRecipe {
  uint32_t neurons = 30;
  uint32_t fanIn = 4;  ///< On average.
  int maxWeight = 5;
  Tick maxDelay = 20;
  Tick steps = 200;  ///< Inputs fire during the first half, and the program stops after them.
  uint32_t hubInputs = 0;
  uint32_t hubOutputs = 0;
  bool selfDriven = true;  ///< Positive biases and negative thresholds.
  bool subtracts = false;
  bool fractions = false;  ///< Each neuron's numbers are scaled by a power of two.
  bool coins = false;
  bool tunables = false;  ///< All with whole bounds, unless they are probabilities.
  int64_t runs = 1;       ///< With initial voltages of their own.
};

class RandomNetwork {
 public:
  RandomNetwork(uint64_t seed, const NetworkRecipe& recipe) : random_(seed), recipe_(recipe) {
    addInputs(3);
    const NeuronId first = addNeurons(recipe.neurons);
    const uint32_t end = first + recipe.neurons;
    for (uint32_t count = 0; count < recipe.neurons * recipe.fanIn; ++count) {
      connect(between(0, end - 1), between(first, end - 1));
    }
    if (recipe.hubInputs > 0) {
      const NeuronId senders = addInputs(recipe.hubInputs);
      for (uint32_t line = 0; line < recipe.hubInputs; ++line) connect(senders + line, first, 0);
    }
    if (recipe.hubOutputs > 0) {
      const NeuronId targets = addNeurons(recipe.hubOutputs);
      for (uint32_t index = 0; index < recipe.hubOutputs; ++index) connect(first, targets + index);
    }
    varyInitials(first);
    if (recipe.tunables) addTunables(first);
    builder_.program.manifest.stopAfter = recipe.steps;
  }

  Program program() && { return std::move(builder_.program); }

 private:
  int64_t between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(random_() % (high - low + 1));
  }
  bool oneIn(int count) { return between(1, count) == 1; }
  double sometimes(int64_t low, int64_t high) { return oneIn(3) ? between(low, high) : 0; }

  NeuronId addInputs(uint32_t count) {
    const bool once = oneIn(2);
    std::vector<std::vector<Tick>> lines(count);
    for (std::vector<Tick>& line : lines) {
      for (Tick tick = between(0, recipe_.steps / 4); tick < recipe_.steps / 2;) {
        line.push_back(tick);
        tick += once || count > 100 ? recipe_.steps : between(1, 9);
      }
    }
    scales_.resize(scales_.size() + count, 1);
    return builder_.input(lines, once);
  }

  NeuronId addNeurons(uint32_t count) {
    const int size = recipe_.maxWeight;
    const int drive = recipe_.selfDriven ? size : 0;
    const NeuronId first = builder_.add({}, count);
    for (Neuron& neuron : std::span(builder_.network().neurons).subspan(first)) {
      const double scale = recipe_.fractions ? 1.0 / (1 << between(0, 6)) : 1;
      scales_.push_back(scale);
      neuron.decay = oneIn(2);
      neuron.threshold = scale * (between(-drive / 2, 2 * size) + (oneIn(4) ? 0.5 : 0));
      neuron.bias = scale * sometimes(-size / 3, drive / 2);
      neuron.reset = scale * sometimes(-2 * size, drive);
      neuron.initial = scale * sometimes(-2 * size, 3 * size);
      neuron.subtracts = recipe_.subtracts && oneIn(3);
      if (neuron.subtracts) neuron.reset = scale * between(size, 3 * size);
      if (recipe_.coins && oneIn(3)) neuron.p = std::pow(between(1, 999) / 1000.0, between(1, 2));
    }
    return first;
  }

  /// Excitation prevails, unless the lean is 0.
  void connect(uint32_t pre, uint32_t post, int lean = 1) {
    const int size = recipe_.maxWeight;
    const int64_t weight = between(lean == 0 || oneIn(2) ? -size : 1, size);
    builder_.connect(pre, post, scales_[post] * (weight == 0 ? 1 : weight),
                     between(1, oneIn(2) ? recipe_.maxDelay : std::min<Tick>(recipe_.maxDelay, 3)));
  }

  void varyInitials(NeuronId first) {
    builder_.program.manifest.runs = recipe_.runs;
    if (recipe_.runs == 1) return;
    auto& [neurons, values] = builder_.network().runInitials;
    for (uint32_t id = first; id < first + recipe_.neurons; id += 2)
      neurons.push_back(NeuronId{id});
    for (size_t index = 0; index < neurons.size() * recipe_.runs; ++index) {
      values.push_back(between(-2 * recipe_.maxWeight, 3 * recipe_.maxWeight));
    }
  }

  void addTunables(NeuronId first) {
    using Field = Tunable::Field;
    const int size = recipe_.maxWeight;
    for (uint32_t id = first; id < first + recipe_.neurons; ++id) {
      const bool subtracts = builder_.network().neurons[id].subtracts;
      if (oneIn(6) && !subtracts) builder_.tunable(Field::Threshold, id, -size, 3 * size);
      if (oneIn(12)) builder_.tunable(Field::Bias, id, -size, size - 1);
      if (oneIn(12) && recipe_.coins) builder_.tunable(Field::Probability, id, 0, 1);
    }
    for (uint32_t id = 0; id < builder_.network().synapses.size(); ++id) {
      if (oneIn(10)) builder_.tunable(Field::Weight, id, -size - 1, size);
    }
  }

  std::mt19937_64 random_;
  NetworkRecipe recipe_;
  ProgramBuilder builder_;
  std::vector<double> scales_;
};

inline Program randomProgram(uint64_t seed, const NetworkRecipe& recipe = {}) {
  return RandomNetwork(seed, recipe).program();
}

}  // namespace spk::testing
