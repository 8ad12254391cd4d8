// Runs that are too long for the naive simulator, or whose spikes can be worked out by hand.
#include <gmock/gmock.h>

#include <queue>
#include <set>

#include "runtime/engine/draw.h"
#include "targets/sim/drift.h"
#include "tests/unit/engine/networks.h"
#include "tests/unit/engine/spike_log.h"

namespace spk::testing {
namespace {

using ::testing::ElementsAre;

/// A machine at tick 0.
struct Started {
  std::unique_ptr<Image> image;
  std::unique_ptr<Machine> machine;
  SpikeLog log;

  explicit Started(Network network, const sim::BootOptions& options = {})
      : image(compile(std::move(network))), machine(sim::boot(*image, options)) {
    machine->reset({});
  }
  Halt advance(Tick until = kNever) { return machine->advance(until, log); }
};

TEST(Simulator, RunsAnEmptyNetwork) {
  Started run({});
  EXPECT_EQ(run.advance(), Halt::Silent);
  EXPECT_EQ(run.machine->now(), 0);
}

TEST(Simulator, FallsSilentJustAfterTheLastArrival) {
  for (const Tick delay : {Tick{1}, Tick{9}, Tick{5000}, Tick{1'000'000'000}, kNever - 5}) {
    Started run({.neurons = {{.initial = 1}, {}, {.threshold = 5, .decay = 0.25, .initial = -3}},
                 .synapses = {synapse(0, 1, 1, delay), synapse(1, 2, 1, 2)}});
    EXPECT_EQ(run.advance(), Halt::Silent);
    EXPECT_THAT(run.log.spikes, ElementsAre(at(0, 0), at(delay, 1)));
    EXPECT_EQ(run.machine->now(), delay + 3);
  }
}

TEST(Simulator, FindsShortestPathsOverDelaysOfEverySize) {
  constexpr int kSize = 3000;
  for (const int bits : {4, 14, 30, 50}) {
    Dice dice(bits);
    Network network;
    network.neurons.assign(kSize, {.reset = -1000});
    network.neurons[0].initial = 1;
    std::vector<std::vector<Synapse>> arcs(kSize);
    for (int i = 0; i < 4 * kSize; ++i) {
      const Tick length = dice.between(1, Tick{1} << dice.between(1, bits));
      network.synapses.push_back(synapse(i % kSize, dice.between(0, kSize - 1), 1, length));
      arcs[i % kSize].push_back(network.synapses.back());
    }

    std::vector<Spike> settled;
    std::priority_queue<Spike, std::vector<Spike>, std::greater<>> frontier;
    for (frontier.push(at(0, 0)); !frontier.empty();) {
      const Spike nearest = frontier.top();
      frontier.pop();
      if (!arcs[nearest.neuron].empty()) settled.push_back(nearest);
      for (const Synapse& arc : std::exchange(arcs[nearest.neuron], {})) {
        frontier.push({nearest.tick + arc.delay, arc.post});
      }
    }
    Started run(network, {.blocks = 2});
    EXPECT_EQ(run.advance(), Halt::Silent);
    EXPECT_EQ(run.log.spikes, settled);
  }
}

TEST(Simulator, WidensAnIntegratorThatSinksForEver) {
  Started run({.neurons = {{.threshold = -1}, {}}, .synapses = {synapse(0, 1, -8000, 1)}});
  run.advance(400'001);
  EXPECT_EQ(run.machine->voltage(NeuronId{1}), -3.2e9);
  EXPECT_EQ(run.log.spikes.size(), 400'001);
}

TEST(Simulator, LeaksThroughALongSilenceAtOnce) {
  constexpr Tick kWait = 1'000'000'000'000;
  Started run(
      {.neurons = {{.initial = 1}, {.bias = -3}, {.threshold = 1, .bias = -3}},
       .synapses = {synapse(0, 1, 3.0 * kWait + 4, kWait), synapse(0, 2, 3.0 * kWait + 4, kWait)}});
  EXPECT_EQ(run.advance(), Halt::Silent);
  EXPECT_THAT(run.log.spikes, ElementsAre(at(0, 0), at(kWait, 1)));

  Started whole({.neurons = {{.bias = -3}}});
  whole.machine->idleUntil(kWait);
  EXPECT_EQ(whole.machine->voltage(NeuronId{0}), -3.0 * kWait);
}

TEST(Simulator, DriftRoundsAsEveryTickWould) {
  Dice dice(1);
  for (int i = 0; i < 3000; ++i) {
    const auto number = [&](int most) {
      return std::ldexp(dice.chance(0.5) ? dice.real(-4, 4) : double(dice.between(-4, 4)),
                        static_cast<int>(dice.between(-3, most)));
    };
    const double start = number(54), current = dice.chance(0.5) ? number(2) : 0, bias = number(2);
    const Tick ticks = dice.between(0, 20'000);
    double v = start;
    for (Tick tick = 0; tick < ticks; ++tick) v = (v + current) + bias;
    ASSERT_EQ(sim::drift(start, current, bias, ticks), v) << "case " << i;
  }
}

TEST(Simulator, FiresWithTheStatedProbability) {
  Network network;
  for (uint64_t i = 0; i < 100; ++i)
    network.neurons.push_back({.threshold = -1, .p = 0.3, .identity = i});
  Started run(network);
  run.advance(2000);
  EXPECT_NEAR(run.log.spikes.size(), 60'000, 4 * std::sqrt(200'000 * 0.3 * 0.7));
  EXPECT_FALSE(run.image->summary().exact);
}

TEST(Simulator, DrawsDependOnSeedRunNeuronAndTick) {
  const std::set<double> draws = {
      draw(drawKeyOf({0, 0}), 0, 0),        draw(drawKeyOf({1, 0}), 0, 0),
      draw(drawKeyOf({0, 1}), 0, 0),        draw(drawKeyOf({0, 0}), 1, 0),
      draw(drawKeyOf({0, 0}), 0, 1),        draw(drawKeyOf({0, 0}), 1ULL << 40, 0),
      draw(drawKeyOf({0, 0}), 0, 1LL << 40)};
  EXPECT_EQ(draws.size(), 7);
  // Philox4x32-10 of zeros, from its authors' known-answer file, in halves, the low ones first.
  Tick tick = 0;
  for (const int half : {0xe8d5, 0x6627, 0xc58d, 0xe169, 0xac4c, 0xbc57, 0xdbd8, 0x9b00}) {
    EXPECT_EQ(std::floor(draw({}, 0, tick++) * 0x10000), half);
  }
}

TEST(Simulator, UsesEveryBitOfADraw) {
  const double drawn = draw(drawKeyOf({}), 5, 0);
  Started run({.neurons = {{.initial = 1, .p = drawn, .identity = 5},
                           {.initial = 1, .p = drawn + 0x1p-53, .identity = 5}}});
  run.advance(1);
  EXPECT_THAT(run.log.spikes, ElementsAre(at(0, 1)));
}

TEST(Simulator, AsksTheOverrideForEachCoin) {
  std::vector<Spike> asked;
  const auto coins = [&](NeuronId neuron, Tick tick) {
    asked.push_back({tick, neuron});
    return tick == 2;
  };
  Started run({.neurons = {{.initial = 1}, {.initial = 1, .p = 0.999}, {.p = 0.5}}},
              {.coins = coins});
  EXPECT_EQ(run.advance(), Halt::Silent);
  EXPECT_THAT(asked, ElementsAre(at(0, 1), at(1, 1), at(2, 1)));
  EXPECT_THAT(run.log.spikes, ElementsAre(at(0, 0), at(2, 1)));
}

TEST(Simulator, CanBeStoppedDuringAStretchWithoutSpikes) {
  Started run({.neurons = {{.threshold = 1e15, .bias = 1}}});
  run.log.stopFrom = 1000;
  EXPECT_EQ(run.advance(), Halt::Stopped);
  EXPECT_EQ(run.machine->voltage(NeuronId{0}), run.machine->now());
}

}  // namespace
}  // namespace spk::testing
