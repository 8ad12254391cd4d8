// Each pass on the circuits that it is for.
#include "targets/mapping/coins.h"
#include "tests/unit/mapping/errors.h"
#include "tests/unit/mapping/ideal_chip.h"
#include "tests/unit/mapping/same_spikes.h"

namespace spk::testing {
namespace {

using namespace mapping;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;

constexpr double kMany = std::numeric_limits<double>::infinity();

/// Returns the number of spikes, inputs aside.
size_t expectExact(const Program& program, const IdealImage& image, Tick steps) {
  Lockstep lockstep(program, *image.machine);
  EXPECT_TRUE(lockstep.agreeUntil(steps));
  return lockstep.spikes() - inputSpikes(program).size();
}

std::string errorOfRun(const Program& program, Tick steps) {
  return errorFrom([&] {
    const IdealImage image(program);
    expectExact(program, image, steps);
  });
}

/// An input that fires once into three neurons, each joined to both others.
ProgramBuilder triangle(const Neuron& neuron, Tick delay = 1) {
  ProgramBuilder builder;
  builder.input({{0}}, true);
  builder.add(neuron, 3);
  builder.connect(0, 1);
  for (const uint32_t from : {1, 2, 3}) {
    builder.connect(from, from % 3 + 1, 1, delay);
    builder.connect(from % 3 + 1, from, 1, 3 * delay);
  }
  return builder;
}

TEST(BoundSpikes, FirstArrivalNeuronsFireOnceOnCycles) {
  EXPECT_THAT(boundSpikes(triangle({.reset = -2}).program), ElementsAre(1, 1, 1, 1));
  EXPECT_THAT(boundSpikes(triangle({.reset = -1}).program), ElementsAre(1, kMany, kMany, kMany));

  ProgramBuilder inhibited = triangle({});
  for (const uint32_t id : {1, 2, 3}) inhibited.connect(id, id, -100);
  EXPECT_THAT(boundSpikes(inhibited.program), ElementsAre(1, 1, 1, 1));
}

TEST(BoundSpikes, NoRandomNeuronExceedsItsBound) {
  size_t provedAndFired = 0;
  for (uint64_t seed = 0; seed < 1500; ++seed) {
    const Program program = randomProgram(
        seed,
        {.neurons = 5, .fanIn = 2, .maxWeight = 3, .maxDelay = 4, .steps = 40, .subtracts = true});
    const std::vector<double> bounds = boundSpikes(program);
    std::vector<int> counts(bounds.size());
    ReferenceSimulator reference(program.network, inputSpikes(program));
    for (const Spike& spike : reference.runUntil(80)) {
      ASSERT_LE(++counts[spike.neuron], bounds[spike.neuron]) << "seed " << seed;
      provedAndFired += spike.neuron >= 3 && bounds[spike.neuron] == 1;
    }
  }
  EXPECT_GT(provedAndFired, 100);
}

TEST(DelayLines, ATimerTakesTwoNeuronsForAnyDelay) {
  for (const Tick delay : {22, 23, 24, 25, 26, 27, 28, 5000}) {
    const Program program = triangle({.reset = -3}, delay).program;
    const IdealImage image(program);
    EXPECT_EQ(image.count(Role::Timer), 12);
    EXPECT_EQ(image.count(Role::Relay), 0);
    EXPECT_EQ(expectExact(program, image, 6 * delay), 3);
  }
}

TEST(DelayLines, TimersAreChainedBeyondTheLargestThreshold) {
  ChipTraits chip = kIdealTraits;
  chip.maxThreshold = 10;
  const Program program = triangle({.reset = -3}, 300).program;
  EXPECT_EQ(expectExact(program, IdealImage(program, {.spare = 2}, chip), 1500), 3);
}

TEST(DelayLines, ASecondSpikeIntoATimerIsAnError) {
  ProgramBuilder builder;
  builder.input({{0, 5}});
  builder.program.manifest.inputs[0].type.coding = Coding::TemporalL;
  builder.program.manifest.inputs[0].windowed = true;
  builder.connect(0, builder.add({}), 1, 100);
  EXPECT_THAT(errorOfRun(builder.program, 200), ContainsRegex("^1: 'p0.0.' fires again at step 5"));
}

TEST(DelayLines, ADelayBeyondTheBoardIsRefused) {
  const Program program = triangle({}, Tick{1} << 59).program;
  EXPECT_THAT(errorOfRun(program, 1), ContainsRegex("the board is full.*100000 neurons"));
}

/// A gate whose inputs fire in every combination, one each step.
Program gate(const std::vector<double>& weights, const Neuron& neuron) {
  std::vector<std::vector<Tick>> lines(weights.size());
  for (size_t line = 0; line < lines.size(); ++line) {
    for (Tick tick = 0; tick < Tick{1} << lines.size(); ++tick) {
      if (tick >> line & 1) lines[line].push_back(tick);
    }
  }
  ProgramBuilder builder;
  builder.input(lines);
  const NeuronId id = builder.add(neuron);
  for (size_t line = 0; line < lines.size(); ++line) builder.connect(line, id, weights[line]);
  return builder.program;
}

TEST(Carries, WideGatesAreExactNearTheirThresholds) {
  std::mt19937_64 random(1);
  size_t carries = 0;
  for (int trial = 0; trial < 120; ++trial) {
    const int64_t size = int64_t{1} << (16 + trial % 30);
    std::vector<double> weights(7);
    double reachable = 0;
    for (double& weight : weights) {
      weight = static_cast<int64_t>(random() % (2 * size)) - size;
      reachable += random() % 2 == 0 ? weight : 0;
    }
    const Program program = gate(weights, {.threshold = reachable - trial % 2,
                                           .decay = 1,
                                           .initial = trial % 3 == 0 ? 2 * reachable : 0,
                                           .p = trial % 5 == 0 ? 0.5 : 1});
    const IdealImage image(program);
    expectExact(program, image, 130);
    EXPECT_THAT(image.map.notes, ElementsAre()) << "its range is proved";
    carries += image.count(Role::Carry);
  }
  EXPECT_GT(carries, 120);
}

TEST(Quantise, WeightsThatAlwaysDecideNeedNotFit) {
  const Program program = gate({1, 1, 1e30, -1e300, 0.0}, {.threshold = 1.5, .decay = 1});
  const IdealImage image(program);
  EXPECT_EQ(expectExact(program, image, 40), 10);
  EXPECT_EQ(image.map.chipNeurons, 6);
}

TEST(Quantise, DecimalsAreKeptUnlessRoundingCouldDecide) {
  const std::vector<double> weights = {0.1, 0.2, 0.3, -0.1};
  EXPECT_EQ(errorOfRun(gate(weights, {.threshold = 0.35, .decay = 1}), 20), "");
  EXPECT_THAT(errorOfRun(gate(weights, {.threshold = 0.3, .decay = 1}), 20),
              ContainsRegex("^2: .*cannot keep the spikes of 'p1.0.' exactly"));
}

TEST(Quantise, PartialDecayIsKeptOnlyIfItNeverActs) {
  EXPECT_EQ(errorOfRun(gate({2, 3.3}, {.threshold = 1, .decay = 0.3}), 8), "");
  EXPECT_THAT(errorOfRun(gate({2, 1}, {.threshold = 1, .decay = 0.3}), 8),
              ContainsRegex("^2: .*its decay is 0.3"));
}

TEST(Quantise, HugeInhibitionMeansNeverAgain) {
  for (const double reset : {-1e6, -1e18, -kMany}) {
    const Program program = triangle({.reset = reset}, 40).program;
    EXPECT_EQ(expectExact(program, IdealImage(program), 300), 3);
  }
  const Program killed = gate({1, 1, -1e12}, {.threshold = 1});
  EXPECT_EQ(expectExact(killed, IdealImage(killed), 20), 2);
}

TEST(Quantise, AnInitialVoltageNeedNotBeWhole) {
  for (const double initial : {0.1, -0.01, -1.3}) {
    ProgramBuilder builder;
    builder.input({{2, 4, 6}}, true);
    builder.add({.threshold = 1, .initial = initial});
    builder.connect(0, 1);
    EXPECT_EQ(expectExact(builder.program, IdealImage(builder.program), 20), initial > 0 ? 2 : 1);
  }
}

TEST(Quantise, WeightsAreRoundedUpWhileASilenceLasts) {
  ProgramBuilder builder;
  builder.add({.bias = 1, .initial = 1});
  builder.add({.threshold = 1});
  builder.connect(0, 1, 1.1);
  builder.connect(1, 1, -200);
  EXPECT_EQ(expectExact(builder.program, IdealImage(builder.program), 90), 91);
  EXPECT_THAT(errorOfRun(builder.program, 300), ContainsRegex("left the chip's range"));
}

TEST(Quantise, OvercomingAWeakenedResetIsAnError) {
  ProgramBuilder builder;
  builder.add({.bias = 1001, .reset = -1e9});
  EXPECT_THAT(errorOfRun(builder.program, 100),
              ContainsRegex("^1: 'p0.0.' left the chip's range by step 66"));
}

TEST(Quantise, AGuardThatFailsNamesTheStepAndNotTheTick) {
  ProgramBuilder builder;
  builder.add({.bias = 1001, .reset = -1e9});
  builder.program.manifest.ticksPerStep = 4;
  EXPECT_THAT(errorOfRun(builder.program, 100), ContainsRegex("by step 16.5:"));
}

TEST(Quantise, AThresholdOutOfAllReachMeansNever) {
  const Program program = gate({3, -1}, {.threshold = kMany});
  const IdealImage image(program);
  Lockstep lockstep(program, *image.machine);
  EXPECT_TRUE(lockstep.agreeUntil(10));
  EXPECT_EQ(image.machine->voltage(NeuronId{2}), 4);
}

TEST(Coins, ChainsComeWithinTheToleranceOfAnyProbability) {
  for (double rare = 0.5; rare > 1e-12; rare *= 0.83) {
    for (const double p : {rare, 1 - rare}) {
      long double vetoed = 0;
      for (const int chance : CoinChain::of(p, CoinChain::lengthFor({p, p})).chances) {
        vetoed = (1 - vetoed) * chance / kCertain;
      }
      EXPECT_NEAR(p == rare ? 1 - vetoed : vetoed, rare, 0.0201 * rare) << p;
    }
  }
}

TEST(Coins, AGateWithOneLevelOfExcitationHasItsOwn) {
  EXPECT_EQ(IdealImage(gate({1, -1}, {.decay = 1, .p = 0.25})).count(Role::Coin), 0);
  EXPECT_EQ(IdealImage(gate({1, 1}, {.decay = 1, .p = 0.25})).count(Role::Coin), 1);
}

TEST(Dials, AValueBetweenTheChipsStepsIsRefusedAndChangesNothing) {
  ProgramBuilder builder{gate({2}, {.threshold = 5})};
  const TunableId weight = builder.tunable(Tunable::Field::Weight, 0, 0, 8);
  const IdealImage image(builder.program);
  Lockstep lockstep(builder.program, *image.machine);
  EXPECT_EQ(errorFrom([&] { lockstep.set(weight, 0.5); }),
            "2: cannot set a weight into 'p1[0]' to 0.5: the chip holds it in steps of 1");
  EXPECT_TRUE(lockstep.agreeUntil(5));
  EXPECT_TRUE(lockstep.voltagesAgree());
}

TEST(Dials, TakeEveryWholeNumberBetweenTheirBounds) {
  for (const auto& [field, decay] : {std::pair(Tunable::Field::Weight, 0.0),
                                     {Tunable::Field::Weight, 1},
                                     {Tunable::Field::Bias, 0}}) {
    ProgramBuilder builder{gate({9}, {.threshold = 3, .decay = decay})};
    const TunableId dial = builder.tunable(field, field == Tunable::Field::Weight ? 0 : 1, 0, 9);
    const IdealImage image(builder.program);
    for (int value = 0; value <= 9; ++value) {
      Lockstep lockstep(builder.program, *image.machine);
      lockstep.set(dial, value);
      EXPECT_TRUE(lockstep.agreeUntil(5));
      EXPECT_TRUE(lockstep.voltagesAgree());
    }
  }
}

TEST(Passes, LearningIsRefusedAtItsLine) {
  ProgramBuilder builder = triangle({});
  builder.network().plasticity.push_back({.synapses = {SynapseId{0}}, .location = LocationId{1}});
  EXPECT_EQ(errorOfRun(builder.program, 1), "2: the ideal chip cannot run this learning rule");
}

TEST(Passes, ADeclaredRangeIsHeldToTheChips) {
  ProgramBuilder builder{gate({1, -1}, {.threshold = 5})};
  EXPECT_THAT(IdealImage(builder.program).map.notes, ElementsAre(ContainsRegex("neither proved")));
  builder.lastGroup().range = {-1000, 10};
  EXPECT_THAT(IdealImage(builder.program).map.notes, ElementsAre());
  builder.lastGroup().range = {-1e6, 10};
  EXPECT_THAT(errorOfRun(builder.program, 1),
              ContainsRegex("^2: the declared range.*1000000.*131071"));
}

}  // namespace
}  // namespace spk::testing
