// No random network is refused, and each keeps every spike and voltage through a stored image.
#include "tests/unit/loihi/compiling.h"

namespace spk::testing {
namespace {

constexpr std::string_view kSmallCores = R"({
  "board": {"chips": 256, "tilesAcross": 4, "tilesDown": 2},
  "core": {"compartments": 64, "accumulators": 1024, "inputAxons": 128, "outputAxons": 128,
           "synapseWords": 400, "wordsPerAxon": 6, "thresholdProfiles": 2, "synapseFormats": 4}})";

void check(uint64_t seeds, const NetworkRecipe& recipe, std::string_view chip = "") {
  const ScratchFolder folder;
  size_t spikes = 0;
  for (uint64_t seed = 0; seed < seeds && !::testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    NetworkRecipe sized = recipe;
    sized.neurons -= seed * recipe.neurons / seeds;
    const Program program = randomProgram(seed, sized);
    compileFor(program, chip)->write(folder / "image.json");
    const auto image = loihi::LoihiImage::read(folder / "image.json");
    spikes += expectSameSpikes(program, *image->boot(2), seed);
  }
  EXPECT_GT(spikes, 50 * seeds);
}

TEST(RandomNetworks, Integers) { check(100, {}); }
TEST(RandomNetworks, BinaryFractions) { check(40, {.fractions = true}); }
TEST(RandomNetworks, WeightsOfManyDigits) { check(40, {.maxWeight = 700, .steps = 40}); }
TEST(RandomNetworks, SubtractiveReset) { check(40, {.subtracts = true}); }
TEST(RandomNetworks, Coins) { check(40, {.subtracts = true, .coins = true}); }
TEST(RandomNetworks, InitialVoltagesForEachRun) {
  check(40, {.steps = 30, .subtracts = true, .runs = 3});
}
TEST(RandomNetworks, Tunables) { check(60, {.steps = 80, .coins = true, .tunables = true}); }
TEST(RandomNetworks, LargeTunables) {
  check(40, {.maxWeight = 400, .steps = 30, .tunables = true});
}
TEST(RandomNetworks, DelaysTo500) { check(10, {.maxDelay = 500, .steps = 1200}); }
TEST(RandomNetworks, ManyCores) { check(2, {.neurons = 3000, .fanIn = 12, .steps = 40}); }

TEST(RandomNetworks, SmallCores) {
  check(8, {.neurons = 150, .fanIn = 10, .maxDelay = 100, .coins = true}, kSmallCores);
}

TEST(RandomNetworks, ShortDelays) {
  check(10, {.maxDelay = 100, .coins = true}, R"({"core": {"longestDelay": 6}})");
}

TEST(RandomNetworks, HubsOnCoresWithFewAxons) {
  check(2, {.maxWeight = 20, .steps = 60, .hubInputs = 300, .hubOutputs = 300},
        R"({"core": {"inputAxons": 16, "outputAxons": 32}})");
}

TEST(RandomNetworks, HubsWithTunableWeights) {
  check(3, {.steps = 60, .hubInputs = 500, .tunables = true}, R"({"core": {"inputAxons": 32}})");
}

TEST(RandomNetworks, HubsWith20000InputsAndOutputs) {
  const NetworkRecipe hubs{.maxDelay = 60, .steps = 80, .hubInputs = 20'000, .hubOutputs = 20'000};
  check(1, hubs);
  check(1, hubs, kSmallCores);
}

}  // namespace
}  // namespace spk::testing
