// Compiled networks keep every spike and voltage of the reference simulator.
#include "tests/unit/truenorth/compile.h"

namespace spk::truenorth {
namespace {

using testing::NetworkRecipe;

void check(const NetworkRecipe& recipe, uint64_t seeds, bool smallCores = false) {
  const testing::ScratchFolder folder;
  TargetOptions options;
  if (smallCores)
    options.chip = folder.write("chip.json", R"({"axons_per_core":64,"neurons_per_core":64})");
  size_t spikes = 0;
  for (uint64_t seed = 0; seed < seeds && !::testing::Test::HasFailure(); ++seed) {
    NetworkRecipe sized = recipe;
    sized.neurons = 1 + (seed * 7 + recipe.neurons - 1) % recipe.neurons;
    const Program program = testing::randomProgram(seed, sized);
    spikes +=
        testing::expectSameSpikes(program, *compile(program, options)->boot(1 + seed % 2), seed);
  }
  EXPECT_GT(spikes, 20 * seeds);
}

TEST(RandomNetworks, Integers) { check({}, 60); }
TEST(RandomNetworks, BinaryFractions) { check({.fractions = true}, 20); }
TEST(RandomNetworks, LongDelays) {
  check({.maxDelay = 500, .steps = 900, .selfDriven = false}, 20);
}
TEST(RandomNetworks, SubtractiveReset) { check({.steps = 80, .subtracts = true}, 40); }
TEST(RandomNetworks, Coins) { check({.steps = 80, .subtracts = true, .coins = true}, 60); }
TEST(RandomNetworks, InitialVoltagesForEachRun) {
  check({.steps = 30, .coins = true, .runs = 4}, 30);
}
TEST(RandomNetworks, Tunables) {
  check({.steps = 80, .subtracts = true, .tunables = true, .runs = 2}, 40);
}
TEST(RandomNetworks, TunableCoins) { check({.steps = 60, .coins = true, .tunables = true}, 40); }
TEST(RandomNetworks, LargeWeights) { check({.fanIn = 12, .maxWeight = 1000, .steps = 60}, 20); }

TEST(RandomNetworks, SmallCores) {
  check({.neurons = 12, .fanIn = 30, .maxWeight = 40, .steps = 40, .coins = true, .runs = 2}, 30,
        true);
  check({.neurons = 8, .fanIn = 20, .maxWeight = 1000, .steps = 30, .subtracts = true}, 30, true);
  check({.neurons = 8, .fanIn = 40, .maxWeight = 9, .steps = 40, .tunables = true}, 20, true);
}

TEST(RandomNetworks, Hubs) {
  NetworkRecipe hubs{.neurons = 6,
                     .maxWeight = 1000,
                     .maxDelay = 8,
                     .steps = 24,
                     .hubInputs = 2000,
                     .hubOutputs = 5000};
  check(hubs, 6);
  hubs.subtracts = hubs.coins = true;
  check(hubs, 3);
}

}  // namespace
}  // namespace spk::truenorth
