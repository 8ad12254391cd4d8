// What particular networks cost, and that each keeps the reference simulator's spikes.
#include "tests/unit/truenorth/compile.h"

namespace spk::truenorth {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

constexpr Neuron kGate = {.decay = 1};

class Lowering : public ::testing::Test, protected ProgramBuilder {
 protected:
  int between(int low, int high) { return std::uniform_int_distribution(low, high)(random); }

  /// Over the steps, the lines go from all silent to all firing.
  NeuronId sweep(uint32_t count, int steps = 24) {
    std::vector<std::vector<Tick>> lines(count);
    for (auto& line : lines) {
      for (int step = 0; step < steps; ++step) {
        if (between(1, steps - 1) <= step) line.push_back(step);
      }
    }
    return input(lines);
  }

  /// Checks that some neuron besides the inputs fires, too.
  ImageSummary expectExact(Tick steps = 40, const TargetOptions& options = {}) {
    program.manifest.stopAfter = steps;
    const auto image = compile(program, options);
    EXPECT_GT(testing::expectSameSpikes(program, *image->boot(1), 1),
              testing::inputSpikes(program).size());
    return image->summary();
  }

  void expectFit(uint64_t cores) {
    const ImageSummary summary = expectExact();
    EXPECT_EQ(summary.timeScale, 1);
    EXPECT_EQ(summary.cores, cores);
  }

  std::string refusal(const TargetOptions& options = {}) {
    return errorOf([&] { compile(program, options); });
  }

  std::mt19937 random{1};
};

TEST_F(Lowering, DenseBinaryLayersTakeOneCoreEach) {
  NeuronId below = sweep(256);
  for (int layer = 0; layer < 3; ++layer) {
    const NeuronId above = add({.threshold = 70, .decay = 1}, 256);
    for (int i = 0; i < 256 * 256; ++i) {
      if (between(0, 1)) connect(below + i / 256, above + i % 256);
    }
    below = above;
  }
  watch(program, below, 256);
  expectFit(3);
}

TEST_F(Lowering, ARecurrentCoreStaysOneCore) {
  const NeuronId cells = add({.threshold = 90, .bias = 7}, 256);
  for (int pre = 0; pre < 256; ++pre) {
    for (int post = 0; post < 256; ++post) {
      if (between(0, 3) == 0) connect(cells + pre, cells + post, pre % 2 ? 3 : -2, 1 + pre % 15);
    }
  }
  expectFit(1);
}

TEST_F(Lowering, FindsHiddenAxonTypes) {
  for (const int largest : {1, 255}) {
    const NeuronId in = sweep(256);
    std::vector<int> types(256);
    for (int& type : types) type = between(0, 3);
    const NeuronId out = add({.threshold = 3}, 256);
    for (int post = 0; post < 256; ++post) {
      std::array<int, 4> weights;
      for (int& weight : weights) weight = between(1, largest) * (between(0, 1) ? 1 : -1);
      for (int pre = 0; pre < 256; ++pre) {
        if (between(0, 3) == 0) connect(in + pre, out + post, weights[types[pre]]);
      }
    }
    watch(program, out, 256);
  }
  expectFit(2);
}

TEST_F(Lowering, KeepsWholeLayersTogether) {
  for (const int size : {100, 200, 150, 56}) {
    const NeuronId in = sweep(size);
    const NeuronId out = add({.threshold = 9}, size);
    for (int i = 0; i < size * size; ++i) connect(in + i / size, out + i % size);
  }
  expectFit(2);
}

TEST_F(Lowering, FourBitWeightsShareFourAxons) {
  const NeuronId in = sweep(64);
  const NeuronId out = add({.threshold = 5}, 256);
  for (int i = 0; i < 64 * 256; ++i) connect(in + i / 256, out + i % 256, between(-8, 7));
  expectFit(1);
}

TEST_F(Lowering, CopiesCostNoTime) {
  const NeuronId hub = add(kGate);
  connect(sweep(1), hub);
  const NeuronId targets = add(kGate, 5000);
  for (int i = 0; i < 5000; ++i) connect(hub, targets + i);
  expectFit(20);
}

TEST_F(Lowering, ACoreWithoutAxonsForAClockCostsNoFurtherCores) {
  const NeuronId in = sweep(255);
  const NeuronId wide = add({.threshold = 100, .decay = 1});
  for (int i = 0; i < 255; ++i) connect(in + i, wide);
  const NeuronId biased = add({.threshold = 2000, .bias = 301}, 100);
  for (int i = 0; i < 100; ++i) connect(biased + i, biased + i, 1);
  expectFit(2);
}

// Alone, the gates would use up the axons of 16 cores, and the fans the neurons of 15.
TEST_F(Lowering, MixesWhatNeedsAxonsWithWhatNeedsNeurons) {
  const NeuronId in = sweep(4096);
  const NeuronId gates = add({.threshold = 8, .decay = 1}, 256);
  for (int i = 0; i < 4096; ++i) connect(in + i, gates + i / 16);
  const NeuronId triggers = sweep(240);
  const NeuronId fans = add(kGate, 3840);
  for (int i = 0; i < 3840; ++i) connect(triggers + i / 16, fans + i);
  EXPECT_LE(expectExact().cores, 19);
}

TEST_F(Lowering, SaysWhereTheWorkIsDone) {
  const NeuronId hub = add(kGate);
  connect(input({{0, 2, 4}}), hub);
  const NeuronId targets = add(kGate, 300);
  for (int i = 0; i < 300; ++i) connect(hub, targets + i);
  const auto image = compile(program);
  const auto machine = image->boot(1);
  testing::SpikeLog log;
  machine->reset({});
  machine->inject(testing::inputSpikes(program));
  machine->advance(100, log);

  // The hub has a copy for each core, and one of the two is a hop away.
  const std::vector<CoreUse> cores = image->cores();
  ASSERT_EQ(cores.size(), 2);
  EXPECT_EQ(std::abs(cores[0].x - cores[1].x) + std::abs(cores[0].y - cores[1].y), 1);
  EXPECT_EQ(cores[0].shares[0].second + cores[1].shares[0].second, 302.0 / 256);
  const CostBreakdown costs = machine->costBreakdown();
  EXPECT_EQ(costs.cores[0].messages + costs.cores[1].messages, 3 * 2);
  EXPECT_EQ(costs.cores[0].synapticEvents + costs.cores[1].synapticEvents, 3 * 302);
  EXPECT_NEAR(costs.groups[0].joules / 2.3e-12, 3 * (2 + 1), 1e-6);
  EXPECT_NEAR(costs.groups[2].joules / 2.3e-12, 3 * 300, 1e-6);
  const auto [seconds, joules] = *machine->cost();
  EXPECT_NEAR(costs.cores[0].joules + costs.cores[1].joules, joules - 0.0646 * seconds, 1e-15);
}

TEST_F(Lowering, SplitsTheSpikesOfOneDraw) {
  const NeuronId coin = add({.decay = 1, .bias = 1, .p = 0.25});
  const NeuronId targets = add(kGate, 1000);
  for (int i = 0; i < 1000; ++i) connect(coin, targets + i);
  watch(program, coin);
  EXPECT_EQ(expectExact().timeScale, 2);
}

TEST_F(Lowering, PoolsAWideFanInInFewTicks) {
  const NeuronId in = sweep(900);
  const NeuronId out = add({.threshold = 899});
  for (int i = 0; i < 900; ++i) connect(in + i, out);
  EXPECT_LE(expectExact().timeScale, 5);
}

// The neurons fire on different counts, so a single spike too many or too few would show.
TEST_F(Lowering, CountsEqualWeightsInFewTicks) {
  const NeuronId in = sweep(5000);
  for (const Neuron& neuron :
       {Neuron{.threshold = 4999, .decay = 1}, Neuron{.threshold = 4999, .decay = 1, .p = 0.9},
        Neuron{.threshold = 9000, .bias = -3},
        Neuron{.threshold = 4000, .reset = 4001, .subtracts = true}}) {
    const NeuronId out = add(neuron);
    for (int i = 0; i < 5000; ++i) connect(in + i, out);
  }
  EXPECT_LE(expectExact().timeScale, 12);
}

TEST_F(Lowering, SumsAHundredThousandInputs) {
  const NeuronId in = sweep(100'000, 4);
  const NeuronId out = add({.threshold = 40'000});
  for (int i = 0; i < 100'000; ++i) connect(in + i, out, i % 4 ? 1 : -1);
  EXPECT_LE(expectExact(6).timeScale, 30);
}

// Five readers of the same lines get no counters, and here one small core does not hold a pool.
TEST_F(Lowering, PoolsPools) {
  const testing::ScratchFolder folder;
  const auto chip = folder.write("chip.json", R"({"axons_per_core": 64})");
  const NeuronId in = sweep(6000, 4);
  const NeuronId out = add({.threshold = 1200, .decay = 1}, 5);
  for (int i = 0; i < 5 * 6000; ++i) connect(in + i / 5, out + i % 5, i % 4 ? 1 : -1);
  EXPECT_GT(expectExact(6, {.chip = chip}).timeScale, 64);
}

TEST_F(Lowering, ComparesWordsOfAnyWidth) {
  for (const int bits : {8, 17, 24, 48}) {
    std::vector<std::vector<Tick>> lines(2 * bits);
    for (int step = 0; step < 200; ++step) {
      for (int bit = 0, differing = step % bits; bit < bits; ++bit) {
        const bool a = between(0, 1);
        if (a) lines[bit].push_back(step);
        if (bit > differing ? a : between(0, 1)) lines[bits + bit].push_back(step);
      }
    }
    const NeuronId in = input(lines);
    const NeuronId greater = add(kGate);
    for (int bit = 0; bit < bits; ++bit) {
      connect(in + bit, greater, std::ldexp(1, bit));
      connect(in + bits + bit, greater, -std::ldexp(1, bit));
    }
  }
  expectExact(202);
}

TEST_F(Lowering, GivesAWideGateItsCoin) {
  const NeuronId in = sweep(400);
  const NeuronId all = add({.threshold = 399, .decay = 1, .p = 0.9});
  for (int i = 0; i < 400; ++i) connect(in + i, all);
  expectExact();
}

TEST_F(Lowering, HoldsALongBacklog) {
  const NeuronId slow = add({.threshold = 2, .reset = 3, .subtracts = true});
  connect(input({{0, 1, 2}}), slow, 100'000);
  connect(input({{20}}), slow, -250'000);
  const NeuronId coin = add({.decay = 1, .bias = 1, .p = 0.5});
  connect(coin, add(kGate), 1, 1);
  watch(program, coin);
  EXPECT_GT(expectExact().timeScale, 1);
}

TEST_F(Lowering, ANeuronThatFiresOnceNeedsOneTimerForEachDelay) {
  const NeuronId source = add({.reset = -1, .initial = 1});
  const NeuronId targets = add(kGate, 100);
  for (int i = 0; i < 100; ++i) connect(source, targets + i, 1, 100 + 127 * i);
  const ImageSummary summary = expectExact(13'000);
  EXPECT_EQ(summary.timeScale, 1);
  EXPECT_EQ(summary.neurons, 201);
}

TEST_F(Lowering, CoinsHaveTheirOdds) {
  constexpr Tick kSteps = 40'000;
  const std::array odds = {0.5, 0.3, 0.004, 0.999};
  for (const double p : odds) add({.decay = 1, .bias = 1, .p = p});
  const auto image = compile(program);
  const auto machine = image->boot(1);
  testing::SpikeLog log;
  machine->reset({});
  machine->advance(kSteps, log);
  for (uint32_t id = 0; id < odds.size(); ++id) {
    const double p = odds[id];
    EXPECT_NEAR(std::ranges::count(log.spikes, id, &Spike::neuron), p * kSteps,
                4 * std::sqrt(kSteps * p * (1 - p)) + 0.02 * kSteps * std::min(p, 1 - p));
  }
  EXPECT_FALSE(image->summary().exact);
}

TEST_F(Lowering, SpreadsOverChipsUntilTheBoardIsFull) {
  const testing::ScratchFolder folder;
  const auto chip = folder.write("chip.json", R"({"mesh_side": 2})");
  add({.bias = 1}, 10);
  add({.bias = 1}, 2000);
  EXPECT_EQ(compile(program, {.chip = chip})->summary().chips, 2);
  EXPECT_THAT(
      refusal({.chip = chip, .chips = 1}),
      AllOf(HasSubstr("test.spk:2"), HasSubstr("at least 8 TrueNorth cores, and there are 4")));
}

// Each neuron needs a copy for each of its two delays, which only packing shows.
TEST_F(Lowering, CountsCopiesAgainstTheBoard) {
  const testing::ScratchFolder folder;
  const NeuronId cells = add({.bias = 1}, 200);
  for (int i = 0; i < 100; ++i) {
    for (const Tick delay : {1, 2}) connect(cells + i, cells + 100 + i, 1, delay);
  }
  EXPECT_THAT(refusal({.chip = folder.write("chip.json", R"({"mesh_side": 1})"), .chips = 1}),
              HasSubstr("needs 2 TrueNorth cores, and there are 1"));
}

TEST_F(Lowering, RefusesPartialDecay) {
  add({.threshold = 2, .decay = 0.5, .bias = 1.5});
  EXPECT_THAT(refusal(), AllOf(HasSubstr("test.spk:1"), HasSubstr("decay is 0.5")));
}

TEST_F(Lowering, RefusesAVoltageProbe) {
  watch(program, add({}));
  program.manifest.probes[0].kind = Probe::Kind::Voltage;
  EXPECT_THAT(refusal(), AllOf(HasSubstr("test.spk:1"), HasSubstr("cannot report a voltage")));
}

TEST_F(Lowering, RefusesAnEndlessDelayLineAtOnce) {
  const NeuronId clock = add({.bias = 1});
  connect(clock, clock, 1, 1'000'000'000'000);
  EXPECT_THAT(refusal(), HasSubstr("the board is full"));
}

TEST_F(Lowering, StopsWhereAClampWouldChangeASpike) {
  const NeuronId sunk = add({.threshold = 5, .bias = 255});
  connect(input({{0, 1, 2, 3, 4, 5, 6, 7}}), sunk, -50'003);
  const auto image = compile(program);
  const auto machine = image->boot(1);
  testing::SpikeLog log;
  machine->reset({});
  machine->inject(testing::inputSpikes(program));
  EXPECT_THAT(errorOf([&] { machine->advance(5000, log); }),
              AllOf(HasSubstr("test.spk:1"), HasSubstr("clamped")));
}

}  // namespace
}  // namespace spk::truenorth
