#include <gmock/gmock.h>

#include <set>

#include "tests/unit/truenorth/models.h"

namespace spk::truenorth {
namespace {

/// One tick of the published neuron, as plainly as it can be written.
bool stepByTheBook(const NeuronType& type, int64_t& v) {
  const int64_t before = v;
  v += type.leak.value() * (type.leakReversal ? (v > 0) - (v < 0) : 1);
  if (type.leakReversal && v * before < 0) v = 0;
  v = std::clamp<int64_t>(v, -kMaxPotential, kMaxPotential);
  const bool fires = v >= type.threshold;
  const int gamma = static_cast<int>(type.resetMode);
  if (fires) {
    v = std::array<int64_t, 3>{type.reset(), v - type.threshold, type.threshold}[gamma];
  } else if (v < -type.floor) {
    v = type.saturates ? -type.floor
                       : std::array<int64_t, 3>{-type.reset(), v + type.floor, v}[gamma];
  }
  return fires;
}

std::vector<Spike> spikesByTheBook(const Model& model, std::span<const Stimulus> stimulus,
                                   Tick ticks) {
  std::vector<std::set<AxonId>> arrivals(ticks + kMaxDelay + 1);
  for (const auto& [tick, axon] : stimulus) arrivals[tick + 1].insert(axon);
  std::map<NeuronId, int64_t> potentials;
  for (uint32_t id = 0; id < model.neuronSlots(); ++id) {
    const CoreNeuron& neuron = model[NeuronId(id)];
    if (neuron.used()) potentials[NeuronId(id)] = model.types[neuron.type].initial;
  }
  std::vector<Spike> spikes;
  for (Tick tick = 0; tick < ticks; ++tick) {
    for (auto& [id, v] : potentials) {
      const CoreNeuron& neuron = model[id];
      const Crossbar& crossbar = model.cores[id / kCoreSize].crossbar;
      for (const AxonId axon : arrivals[tick]) {
        if (axon / kCoreSize != id / kCoreSize || !crossbar.rows[axon % kCoreSize][id % kCoreSize])
          continue;
        v += model.types[neuron.type].weights[crossbar.axonTypes[axon % kCoreSize]].value();
      }
      if (!stepByTheBook(model.types[neuron.type], v)) continue;
      spikes.push_back({tick, id});
      if (neuron.destCore >= 0)
        arrivals[tick + neuron.delay].insert(axonAt(neuron.destCore, neuron.destAxon));
    }
  }
  return spikes;
}

Model oneNeuron(const NeuronType& type) {
  Model model;
  model.types.push_back(type);
  model.cores.resize(1);
  model.cores[0].neurons[0].type = 1;
  for (CoreBits& row : model.cores[0].crossbar.rows) row.set(0);
  return model;
}

std::vector<Stimulus> everyTick(Tick ticks, int axons = 1) {
  std::vector<Stimulus> stimulus;
  for (Tick tick = 0; tick < ticks; ++tick) {
    for (int axon = 0; axon < axons; ++axon) stimulus.push_back({tick, axonAt(0, axon)});
  }
  return stimulus;
}

TEST(Emulator, MatchesThePublishedNeuronOnBusyAndOnSleepyModels) {
  std::mt19937 random(1);
  size_t total = 0;
  for (int trial = 0; trial < 120; ++trial) {
    const bool busy = trial % 10 == 0;
    const Model model =
        randomModel(random, busy ? 2 : 1 + trial % 40, busy ? 256 : 1 + trial % 3, 3000);
    const Tick ticks = busy ? 100 : 2000;
    std::vector<Stimulus> stimulus(20);
    for (auto& spike : stimulus)
      spike = {Tick(random() % ticks), AxonId(random() % model.neuronSlots())};
    std::ranges::sort(stimulus);
    const auto expected = spikesByTheBook(model, stimulus, ticks);
    ASSERT_EQ(spikesOf(model, stimulus, ticks, {.threads = 1 + trial % 2}), expected) << trial;
    total += expected.size();
  }
  EXPECT_GT(total, 100'000);
}

TEST(Emulator, AddsAWholeCoreOfTheLargestWeights) {
  const Model model = oneNeuron({.weights = {Amount::of(255)}, .threshold = 3 * 256 * 255});
  EXPECT_THAT(spikesOf(model, everyTick(3, 256), 9), ::testing::ElementsAre(Spike{3, NeuronId(0)}));
}

TEST(Emulator, SkipsToTheEndOfALongLeak) {
  const Model model = oneNeuron({.leak = Amount::of(1), .threshold = 250'000});
  const auto spikes = spikesOf(model, {}, 1'000'000'000);
  ASSERT_EQ(spikes.size(), 4000);
  EXPECT_EQ(spikes.back().tick, 999'999'999);
}

TEST(Emulator, StochasticModesHaveThePublishedOdds) {
  constexpr Tick kTicks = 40'000;
  const auto odds = [](const NeuronType& type) {
    return spikesOf(oneNeuron(type), everyTick(kTicks), kTicks).size() * 256.0 / kTicks;
  };
  EXPECT_NEAR(odds({.weights = {Amount{1, 63, true}}}), 64, 2);
  EXPECT_NEAR(odds({.weights = {Amount{1, 0, true}}}), 1, 0.3);
  EXPECT_NEAR(odds({.leak = {1, 191, true}}), 192, 2);
  EXPECT_NEAR(odds({.noiseBits = 8, .resetMode = ResetMode::None, .initial = 3}), 3, 0.5);
}

TEST(Emulator, GuardsOnlyClampsThatChangeASpike) {
  NeuronType sunk = {
      .weights = {Amount::of(-255)}, .leak = Amount::of(200), .floor = kMaxThreshold};
  EXPECT_THAT(spikesOf(oneNeuron(sunk), everyTick(9, 256), 1000, {.guardsRange = true}),
              ::testing::SizeIs(1));
  EXPECT_THROW(spikesOf(oneNeuron(sunk), everyTick(9, 256), 2000, {.guardsRange = true}), Overflow);
  EXPECT_NO_THROW(spikesOf(oneNeuron(sunk), everyTick(9, 256), 2000));

  const Model flooded =
      oneNeuron({.weights = {Amount::of(255)}, .threshold = 1000, .resetMode = ResetMode::Linear});
  EXPECT_NO_THROW(spikesOf(flooded, everyTick(9, 256), 300, {.guardsRange = true}));
  EXPECT_THROW(spikesOf(flooded, everyTick(9, 256), 500, {.guardsRange = true}), Overflow);
}

TEST(Emulator, ChargesForTimeEventsAndHops) {
  Model model = oneNeuron({.leak = Amount::of(1)});
  model.cores.resize(67);
  model.cores[0].neurons[0].destCore = 66;  // Two along, and one down.
  for (int n = 0; n < 5; ++n) model.cores[66].crossbar.rows[0].set(n);
  const Chip chip = {.idleWatts = 1000, .synapticEventJoules = 0.5, .hopJoules = 0.25};
  Emulator emulator(model, chip, chip.sitesInOrder(67));
  struct : SpikeSink {
    bool onSpikes(Tick /*tick*/, std::span<const NeuronId> /*neurons*/) override { return true; }
  } ignore;
  emulator.reset({});
  emulator.advance(10, ignore);
  EXPECT_DOUBLE_EQ(emulator.cost(10).seconds, 0.01);
  EXPECT_DOUBLE_EQ(emulator.cost(10).joules, 10 + 9 * 5 * 0.5 + 10 * 3 * 0.25);
}

}  // namespace
}  // namespace spk::truenorth
