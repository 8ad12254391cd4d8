// The passes keep every spike and voltage of random networks, and their own promises.
#include "tests/unit/mapping/ideal_chip.h"
#include "tests/unit/mapping/same_spikes.h"

namespace spk::testing {
namespace {

using namespace mapping;

void expectPromisesKept(const IdealImage& image, const Timing& timing) {
  const ChipNetwork& network = image.mapping.network;
  const Lists<SynapseId> outgoing = network.outgoing();
  for (uint32_t id = 0; id < network.neurons.size(); ++id) {
    const ChipNeuron& neuron = network.neurons[id];
    ASSERT_GE(network.thresholdRange(NeuronId{id}).low, 0);
    ASSERT_LE(std::abs(neuron.bias), kIdealTraits.maxBias);
    ASSERT_TRUE(neuron.memory != Memory::Forgets || neuron.initial == 0);
    ASSERT_LE(outgoing[id].size(), timing.maxFanOut + 1);
    for (const SynapseId synapse : outgoing[id]) {
      const Tick delay = network.synapses[synapse].delay;
      ASSERT_LE(delay, 7);
      ASSERT_GT(delay, neuron.memory == Memory::Subtracts ? 0 : timing.spare);
    }
  }
}

void check(const NetworkRecipe& recipe, const Timing& timing = {},
           const ChipTraits& chip = kIdealTraits) {
  constexpr uint64_t kSeeds = 40;
  size_t spikes = 0;
  for (uint64_t seed = 0; seed < kSeeds && !::testing::Test::HasFailure(); ++seed) {
    NetworkRecipe sized = recipe;
    sized.neurons = 1 + seed % recipe.neurons;
    const Program program = randomProgram(seed, sized);
    const IdealImage image(program, timing, chip);
    expectPromisesKept(image, timing);
    spikes += expectSameSpikes(program, *image.machine, seed);
  }
  EXPECT_GT(spikes, 50 * kSeeds);
}

TEST(RandomNetworks, Integers) { check({}); }
TEST(RandomNetworks, BinaryFractions) { check({.fractions = true}); }
TEST(RandomNetworks, LongDelays) { check({.maxDelay = 150, .steps = 300, .selfDriven = false}); }
TEST(RandomNetworks, Coins) { check({.coins = true}); }
TEST(RandomNetworks, InitialVoltagesForEachRun) { check({.steps = 30, .coins = true, .runs = 4}); }
TEST(RandomNetworks, Tunables) { check({.steps = 100, .tunables = true, .runs = 2}); }
TEST(RandomNetworks, TunableCoins) { check({.steps = 100, .coins = true, .tunables = true}); }
TEST(RandomNetworks, Splitters) { check({.steps = 60, .hubOutputs = 100}, {.maxFanOut = 8}); }

TEST(RandomNetworks, SpareTicks) {
  check({.steps = 60, .subtracts = true, .coins = true, .tunables = true}, {.spare = 2});
}

TEST(RandomNetworks, SubtractiveReset) {
  ChipTraits subtracting = kIdealTraits;
  subtracting.subtracts = true;
  for (const ChipTraits& chip : {kIdealTraits, subtracting}) {
    check({.steps = 80, .subtracts = true, .coins = true}, {}, chip);
  }
  check({.steps = 80, .subtracts = true}, {.leastScale = 3});
}

}  // namespace
}  // namespace spk::testing
