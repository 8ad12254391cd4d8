// The emulator as a Machine: against the simulator, and against hand calculations.
#include "targets/mapping/verify.h"
#include "targets/sim/target.h"
#include "tests/unit/loihi/compiling.h"

namespace spk::testing {
namespace {

using ::testing::ContainsRegex;

struct Ending {
  std::vector<Spike> spikes;
  Halt halt;
  Tick now;
  uint64_t synapticEvents;
  bool operator==(const Ending&) const = default;
};

Ending run(const Image& image, const Program& program, Tick until, Tick stopFrom = kNever,
           int threads = 1) {
  const auto machine = image.boot(threads);
  machine->reset({});
  machine->inject(inputSpikes(program));
  SpikeLog log;
  log.stopFrom = stopFrom;
  const Halt halt = machine->advance(until, log);
  return {log.spikes, halt, machine->now(), machine->synapticEvents()};
}

std::unique_ptr<Image> simulate(const Program& program) {
  Console console;
  return sim::target().compile(program, {}, console);
}

size_t spikesOf(const Ending& ending, NeuronId neuron) {
  return std::ranges::count(ending.spikes, neuron, &Spike::neuron);
}

TEST(Machine, FallsSilentWhenTheSimulatorDoes) {
  size_t silent = 0;
  for (uint64_t seed = 0; seed < 400; ++seed) {
    const Program program = randomProgram(
        seed,
        {.neurons = 3, .fanIn = 2, .steps = 40, .selfDriven = seed % 2 == 0, .subtracts = true});
    const Ending ours = run(*compileFor(program), program, 300);
    const Ending theirs = run(*simulate(program), program, 300);
    ASSERT_EQ(ours.now, theirs.now) << "seed " << seed;
    ASSERT_EQ(ours, theirs) << "seed " << seed;
    silent += ours.halt == Halt::Silent;
  }
  EXPECT_GT(silent, 50);
}

TEST(Machine, FallsSilentThoughCoinsAreTossedForEver) {
  ProgramBuilder builder;
  builder.input({{4}});
  builder.connect(0, builder.add({.p = 0.01}));
  const Ending ending = run(*compileFor(builder.program), builder.program, kNever);
  ASSERT_EQ(ending.spikes.size(), 2);
  EXPECT_EQ(ending.halt, Halt::Silent);
  EXPECT_EQ(ending.now, ending.spikes.back().tick + 1);
}

TEST(Machine, ALongSilenceCanBeInterrupted) {
  ProgramBuilder builder;
  builder.input({{0}}, true);
  builder.connect(0, builder.add({.decay = 1}), 1, 500'000);
  builder.tunable(Tunable::Field::Bias, builder.add({}), -1, 0);
  const Ending ending = run(*compileFor(builder.program), builder.program, kNever, 10);
  EXPECT_EQ(ending.halt, Halt::Stopped);
  EXPECT_LT(ending.now, 1000);
}

TEST(Machine, ThreadsChangeNothing) {
  const Program program = randomProgram(1, {.neurons = 4000, .maxDelay = 5, .coins = true});
  const auto image = compileFor(program);
  EXPECT_EQ(run(*image, program, 100, kNever, 1), run(*image, program, 100, kNever, 3));
}

TEST(Machine, FiringRatesAreTheProbabilities) {
  constexpr Tick kSteps = 200'000;
  const std::vector<double> probabilities = {0, 0.002, 0.04, 0.25, 1.0 / 3, 0.9, 0.998};
  ProgramBuilder builder;
  for (const double p : probabilities) {
    builder.add({.decay = 1, .bias = 1, .p = p});
    builder.add({.threshold = -1, .reset = 3, .p = p});
  }
  const Ending ending = run(*compileFor(builder.program), builder.program, kSteps);
  for (uint32_t id = 0; id < 2 * probabilities.size(); ++id) {
    const double p = probabilities[id / 2];
    const double allowed = 4 * std::sqrt(kSteps * p * (1 - p)) + 0.02 * kSteps * std::min(p, 1 - p);
    EXPECT_NEAR(spikesOf(ending, NeuronId{id}), kSteps * p, allowed) << "neuron " << id;
  }
}

TEST(Machine, AnIntegratorIsHeldBackThroughALongRunOfFailedDraws) {
  ProgramBuilder builder;
  builder.add({.threshold = 60, .bias = 30, .initial = 1, .p = 0.02}, 200);
  builder.program.manifest.stopAfter = 1000;
  expectExact(builder.program);
}

TEST(Verify, PassesWithCoinsAndRuns) {
  Console console;
  for (uint64_t seed = 0; seed < 20; ++seed) {
    const Program program = randomProgram(seed, {.steps = 100, .coins = true, .runs = 2});
    EXPECT_GT(mapping::verify(program, *compileFor(program), {seed}, console).spikes, 100);
  }
}

TEST(Verify, ShowsTheFirstSpikeThatDiffers) {
  ProgramBuilder builder;
  builder.input({{0, 1, 2}});
  builder.connect(0, builder.add({.threshold = 2}));
  const auto image = compileFor(builder.program);
  builder.network().neurons[1].threshold = 1;
  Console console;
  EXPECT_EQ(errorFrom([&] { mapping::verify(builder.program, *image, {}, console); }),
            "2: the first spike that differs: 'p1[0]' fires at step 2 in the simulator, but not in "
            "the loihi emulator");
}

TEST(Approximate, LeakyNeuronsFireAtNearlyTheirRates) {
  std::mt19937_64 random(1);
  std::vector<std::vector<Tick>> lines(20);
  for (Tick tick = 0; tick < 20 * 5000; ++tick) {
    if (random() % 5 == 0) lines[tick % 20].push_back(tick / 20);
  }
  ProgramBuilder builder;
  builder.input(lines);
  for (const Neuron& neuron : std::vector<Neuron>{
           {.threshold = 2.1, .decay = 0.1},
           {.threshold = 2.1, .decay = 0.1, .bias = 0.13, .reset = -0.7},
           {.threshold = -0.3, .decay = 0.2, .bias = -0.6, .reset = -2},
           {.threshold = 2.1, .decay = 0.05, .bias = 0.1, .reset = 2.1, .subtracts = true},
           {.threshold = 9, .decay = 0.15, .currentDecay = 0.2}}) {
    const NeuronId id = builder.add(neuron);
    for (uint32_t line = 0; line < 20; ++line) builder.connect(line, id, 0.0317 * line - 0.17);
  }
  EXPECT_THAT(errorFrom([&] { compileFor(builder.program); }), ContainsRegex("^2: .*decay is 0.1"));

  const auto image = compileFor(builder.program, "", {.approximate = true});
  EXPECT_FALSE(image->summary().exact);
  const Ending ours = run(*image, builder.program, 5000);
  const Ending theirs = run(*simulate(builder.program), builder.program, 5000);
  for (uint32_t id = 20; id < 25; ++id) {
    const double expected = spikesOf(theirs, NeuronId{id});
    EXPECT_GT(expected, 100);
    EXPECT_NEAR(spikesOf(ours, NeuronId{id}), expected, 0.02 * expected) << "neuron " << id;
  }
}

ChipCost costOf(const Program& program, Tick ticks, std::string_view chip = "") {
  const auto image = compileFor(program, chip);
  const auto machine = image->boot(1);
  machine->reset({});
  SpikeLog log;
  machine->advance(ticks, log);
  return machine->cost().value_or(ChipCost());
}

/// One neuron that fires at every tick, into ten others on a core that is 2 tiles across.
Program broadcaster() {
  ProgramBuilder builder;
  builder.add({.bias = 1});
  builder.lastGroup().core = 0;
  builder.add({.threshold = 100'000}, 10);
  builder.lastGroup().core = 32;
  for (uint32_t id = 1; id <= 10; ++id) builder.connect(0, id);
  return builder.program;
}

TEST(Cost, FollowsTheChipsFigures) {
  const ChipCost cost = costOf(broadcaster(), 1000);
  const double sending = 6 + 3.7 + 30 + 5.1 + 2 * 4.1;
  EXPECT_NEAR(cost.seconds * 1e6, sending + 16 + 10 * 4.7 + 1000, 0.01);
  EXPECT_NEAR(cost.joules * 1e9, 11 * (51.2 + 21.6) + 69.3 + 111 + 2 * 3 + 10 * 33.6, 0.3);
}

TEST(Cost, CountsWhatHappensBetweenSpikes) {
  // Ten compartments are charged at tick 100 and emptied at tick 400, and neither tick has a spike.
  ProgramBuilder builder;
  builder.input({{94, 5000}, {394}});
  builder.add({.threshold = 9}, 10);
  for (uint32_t id = 2; id < 12; ++id) {
    builder.connect(0, id, 1, 6);
    builder.connect(1, id, -1, 6);
  }
  const auto costWith = [&](int nanoseconds) {
    const auto image = compileFor(
        builder.program,
        fmt::format(R"({{"costs": {{"compartment": {{"nanoseconds": 50}}, "activeCompartment":
            {{"nanoseconds": {0}, "picojoules": {0}}}}}}})",
                    nanoseconds));
    const auto machine = image->boot(1);
    machine->reset({});
    machine->inject(inputSpikes(builder.program));
    SpikeLog log;
    machine->advance(1000, log);
    return machine->cost().value_or(ChipCost());
  };
  EXPECT_NEAR((costWith(1).joules - costWith(0).joules) * 1e12, 10 * 301, 0.01);
  EXPECT_NEAR((costWith(1).seconds - costWith(0).seconds) * 1e9, 10 * 301, 0.01);
}

TEST(Cost, IsBrokenDownByCoreAndPopulation) {
  const auto image = compileFor(broadcaster());
  const std::vector<CoreUse> cores = image->cores();
  ASSERT_EQ(cores.size(), 2);
  EXPECT_EQ(std::tuple(cores[1].chip, cores[1].x, cores[1].y), std::tuple(0, 4, 0));
  EXPECT_EQ(cores[1].shares.front(), std::pair(std::string_view("compartments"), 10 / 1024.0));

  const auto machine = image->boot(1);
  machine->reset({});
  SpikeLog log;
  machine->advance(1000, log);
  const CostBreakdown parts = machine->costBreakdown();
  EXPECT_EQ(std::pair(parts.cores[0].messages, parts.cores[1].synapticEvents),
            std::pair(1000UL, 10'000UL));
  EXPECT_NEAR(parts.groups[0].joules * 1e9, 51.2 + 21.6 + 69.3 + 111 + 2 * 3, 0.01);
  EXPECT_NEAR(parts.groups[1].seconds * 1e6, 10 * (6 + 3.7 + 4.7), 0.1);
  EXPECT_DOUBLE_EQ(parts.cores[1].joules, parts.groups[1].joules);
}

TEST(Cost, ThePartsAddUpWithHelpersAndInputs) {
  const Program program = randomProgram(2, {.neurons = 600, .maxDelay = 200, .coins = true});
  const auto image = compileFor(program);
  const auto machine = image->boot(1);
  machine->reset({});
  machine->inject(inputSpikes(program));
  SpikeLog log;
  machine->advance(100, log);
  double joules = 0;
  for (const ChipCost& group : machine->costBreakdown().groups) joules += group.joules;
  EXPECT_NEAR(joules / machine->cost().value_or(ChipCost()).joules, 1, 1e-9);
}

TEST(Cost, ASenderStallsOnceTheBuffersAreFull) {
  // The first 200 of 1,000 compartments fire, each into 100 synapses on a core of the same tile.
  ProgramBuilder builder;
  builder.add({.bias = 1}, 200);
  builder.lastGroup().core = 0;
  builder.add({}, 800);
  builder.lastGroup().core = 0;
  builder.add({.threshold = 100'000}, 100);
  builder.lastGroup().core = 1;
  for (uint32_t pair = 0; pair < 200 * 100; ++pair) builder.connect(pair / 100, 1000 + pair % 100);
  const ChipCost cost =
      costOf(builder.program, 1, R"({"costs": {"compartment": {"nanoseconds": 100}}})");
  const double message = 16 + 100 * 4.7;
  EXPECT_NEAR(cost.seconds * 1e9, (200 - 2 * 16) * message + 800 * 100 + 600, 2 * message);
}

TEST(Cost, ALinkPassesOneMessageAtATime) {
  ProgramBuilder builder;
  builder.add({.bias = 1}, 100);
  builder.lastGroup().core = 0;
  builder.add({.threshold = 100'000});
  builder.lastGroup().core = 16;
  for (uint32_t id = 0; id < 100; ++id) builder.connect(id, 100);
  const ChipCost cost =
      costOf(builder.program, 1, R"({"costs": {"hopAcross": {"nanoseconds": 500}}})");
  EXPECT_NEAR(cost.seconds * 1e9, 100 * 500 + 1000, 1);
}

}  // namespace
}  // namespace spk::testing
