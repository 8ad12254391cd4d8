// Faults that users have reported of other Loihi tool chains, and the chip's other sharp edges.
#include <numeric>

#include "tests/unit/loihi/compiling.h"

namespace spk::testing {
namespace {

using ::testing::ContainsRegex;

std::vector<Tick> everyStep(Tick steps) {
  std::vector<Tick> ticks(steps);
  std::iota(ticks.begin(), ticks.end(), 0);
  return ticks;
}

std::string errorOfRun(const Program& program, std::string_view chip = "") {
  return errorFrom([&] { expectExact(program, chip); });
}

TEST(KnownFaults, APopulationJustOverACore) {
  for (const uint32_t size : {1024, 1025, 2048}) {
    ProgramBuilder builder;
    builder.input({{0, 3}});
    builder.add({.threshold = 1}, size);
    for (uint32_t id = 1; id <= size; ++id) builder.connect(id - 1, id, 1 + id % 3);
    EXPECT_EQ(expectExact(builder.program)->summary().cores, size == 1024 ? 1 : 2);
  }
}

TEST(KnownFaults, AxonsThatFitUntilTheyCrossChips) {
  // Each of 8 full cores sends 8 × 8 messages: just what it has entries for, on one chip.
  ProgramBuilder builder;
  builder.add({.threshold = 40, .bias = 3}, 64);
  for (uint32_t pair = 0; pair < 64 * 64; ++pair) builder.connect(pair / 64, pair % 64);
  const auto chipWith = [](int tiles) {
    return fmt::format(R"({{"board": {{"tilesAcross": {}, "tilesDown": 1}},
                           "core": {{"compartments": 8, "outputAxons": 65}}}})",
                       tiles);
  };
  EXPECT_EQ(expectExact(builder.program, chipWith(2))->summary().cores, 8);
  EXPECT_GT(expectExact(builder.program, chipWith(1))->summary().cores, 8);
}

TEST(KnownFaults, AThresholdOutOfRangeAfterScaling) {
  ProgramBuilder builder;
  builder.input({everyStep(100)});
  builder.connect(0, builder.add({.threshold = 8191}), 1000);
  builder.connect(0, 1, 0.0625);
  expectExact(builder.program);
  builder.network().neurons[1].threshold = 8192;
  EXPECT_EQ(errorOfRun(builder.program),
            "2: the threshold of 'p1[0]' is out of range: it takes 131072 steps of 0.0625, and "
            "Loihi has 131071");
}

TEST(KnownFaults, ALargeBiasKeepsItsSign) {
  for (const double bias : {4095, 4096, 4097, 8191, 30001}) {
    ProgramBuilder builder;
    builder.add({.threshold = 100'000, .bias = bias, .initial = 1});
    expectExact(builder.program);
  }
}

TEST(KnownFaults, AWeightOf255AmongMixedSigns) {
  ProgramBuilder builder;
  builder.input({{0, 2, 4}, {2, 3}});
  builder.add({.threshold = 254, .decay = 1});
  builder.add({.threshold = 1000});
  for (const uint32_t post : {2, 3}) {
    builder.connect(0, post, 255);
    builder.connect(1, post, -1);
    builder.connect(1, post, -255, 3);
  }
  expectExact(builder.program);
}

TEST(KnownFaults, AnExponentSurvivesADelay) {
  for (const Tick delay : {1, 7, 8, 63, 64, 200}) {
    ProgramBuilder builder;
    builder.input({{0, 1, 2, 3}});
    builder.connect(0, builder.add({.threshold = 40'000}), 255 * 64, delay);
    builder.connect(0, 1, 1, delay);
    builder.program.manifest.stopAfter = 300;
    expectExact(builder.program);
  }
}

TEST(KnownFaults, AnIntegratorDoesNotLeak) {
  ProgramBuilder builder;
  builder.input({{0, 1, 2, 3, 50'000}});
  builder.connect(0, builder.add({.threshold = 5 * 20'001 - 1, .reset = -1}), 20'001);
  builder.connect(0, builder.add({.decay = 1}));
  builder.program.manifest.stopAfter = 50'010;
  EXPECT_EQ(expectExact(builder.program)->summary().cores, 1);
}

TEST(Ranges, AWrapThatChangesASpikeIsAnError) {
  ProgramBuilder builder;
  builder.input({{0, 5}, {1, 5}});
  builder.add({.threshold = 100'000});
  builder.connect(0, 2, 20'001);
  builder.connect(1, 2, 20'000);
  EXPECT_THAT(errorOfRun(builder.program), ContainsRegex("^2: 'p1.0.' left .* step 6: .*wrapped"));
}

TEST(Ranges, AClampIsAnErrorOnlyIfTheNeuronThenFires) {
  ProgramBuilder builder;
  builder.input({everyStep(10), {20, 21, 22, 23, 24}});
  builder.connect(0, builder.add({}), -30'001);
  builder.connect(1, 2, 30'000);
  const auto image = compileFor(builder.program);
  const auto machine = image->boot(1);
  Lockstep lockstep(builder.program, *machine);
  EXPECT_TRUE(lockstep.agreeUntil(25));
  EXPECT_THAT(errorFrom([&] { machine->voltage(NeuronId{2}); }), ContainsRegex("^2: .*lowest"));
  EXPECT_THAT(errorFrom([&] { lockstep.agreeUntil(26); }),
              ContainsRegex("^2: .*step 25: .*lowest"));
}

TEST(Ranges, ADeclaredOneSparesACoinItsVetoAndIsChecked) {
  const auto tossed = [](Tick secondLine) {
    ProgramBuilder builder;
    builder.input({everyStep(50), {secondLine}});
    builder.add({.decay = 1, .p = 0.5});
    builder.lastGroup().range = {0, 1};
    builder.connect(0, 2);
    builder.connect(1, 2);
    return builder.program;
  };
  EXPECT_EQ(expectExact(tossed(50))->summary().neurons, 1);
  EXPECT_THAT(errorOfRun(tossed(7)), ContainsRegex("^2: 'p1.0.' .* step 8: .*declared range"));
}

TEST(Board, AFullOneNamesTheResourceAndThePopulation) {
  ProgramBuilder builder;
  builder.add({}, 10);
  builder.add({}, 140'000);
  EXPECT_EQ(errorFrom([&] { compileFor(builder.program, "", {.chips = 1}); }),
            "2: the board is full: the network needs at least 137 cores, with 1024 compartments "
            "each, and the board has 128");
  builder.add({}, 150'000);
  EXPECT_EQ(errorFrom([&] { compileFor(builder.program, "", {.chips = 1}); }),
            "3: the board is full: the network has 290010 neurons, and the board holds 131072");
}

TEST(Board, APinnedPopulationHasItsCore) {
  ProgramBuilder builder;
  builder.add({.threshold = 3, .bias = 1}, 5);
  builder.connect(0, builder.add({}, 3));
  builder.lastGroup().core = 131;
  const auto image = expectExact(builder.program);
  const loihi::Core& core = image->configuration().cores.back();
  EXPECT_EQ(std::tuple(core.address.chipId, core.address.coreId, core.labels.size()),
            std::tuple(1, 3, 3));

  builder.add({}, 1022);
  builder.lastGroup().core = 131;
  EXPECT_EQ(errorOfRun(builder.program),
            "3: the neurons pinned to core 131 need 1025 compartments, and a core has 1024");
  builder.lastGroup().core = 4096;
  EXPECT_THAT(errorOfRun(builder.program), ContainsRegex("^3: there is no core 4096"));
}

TEST(Board, RunsLieSideBySideWhileThereIsRoom) {
  ProgramBuilder builder;
  builder.add({}, 2500);
  builder.program.manifest.runs = 100;
  EXPECT_EQ(compileFor(builder.program)->summary().cores, 300);
  EXPECT_EQ(compileFor(builder.program, "", {.chips = 1})->configuration().copies.count, 32);
}

TEST(Board, AChipTakesNoMoreRunsThanItCanProbe) {
  ProgramBuilder builder;
  builder.add({}, 1000);
  builder.program.manifest.runs = 100;
  const ImageSummary summary = compileFor(builder.program, "", {.recordAll = true})->summary();
  EXPECT_EQ(std::pair(summary.cores, summary.chips), std::pair(64UL, 32UL));
}

TEST(Board, OnlyWhatOutputsNeedIsProbed) {
  ProgramBuilder builder;
  builder.add({}, 50);
  builder.program.manifest.probes.push_back({.type = {.shape = {1}}, .taps = {{NeuronId{7}, 0}}});
  const auto probes = [&](bool recordAll) {
    return compileFor(builder.program, "", {.recordAll = recordAll})
        ->configuration()
        .cores[0]
        .spikeProbes.size();
  };
  EXPECT_EQ(probes(false), 1);
  EXPECT_EQ(probes(true), 50);
}

TEST(Board, ManyDecaysAreSpreadOverCoresByProfile) {
  ProgramBuilder builder;
  for (int index = 1; index <= 100; ++index) builder.add({.decay = index / 200.0}, 2);
  for (Neuron& neuron : builder.network().neurons) neuron.bias = 1;
  EXPECT_EQ(compileFor(builder.program, "", {.approximate = true})->summary().cores, 4);
}

}  // namespace
}  // namespace spk::testing
