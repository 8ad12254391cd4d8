#include <gmock/gmock.h>
#include <xxhash.h>

#include <cstring>

#include "runtime/support/files.h"
#include "tests/unit/engine/networks.h"
#include "tests/unit/reference_simulator.h"
#include "tests/unit/test_files.h"

namespace spk::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class SimImage : public ::testing::Test {
 protected:
  /// An image with something in every section.
  std::string sample() {
    Network network{
        .neurons = {{.isInput = true}, {.bias = 1, .p = 0.5}, {.decay = 0.5}},
        .synapses = {synapse(0, 1, 1, 1), synapse(1, 2, 2, 3), synapse(2, 1, 1, 1LL << 40)},
        .tunables = {{Tunable::Field::Weight, 0, 0, 4}, {Tunable::Field::Bias, 2, 0, 4}},
        .plasticity = {{.potentiation = 1, .max = 9, .synapses = {SynapseId{1}}}},
        .runInitials = {{NeuronId{2}}, {3}}};
    compile(network)->write(folder / "sample.spkb");
    return readFile(folder / "sample.spkb")->getBuffer().str();
  }

  std::unique_ptr<Image> open(std::string_view bytes) {
    std::filesystem::remove(folder / "other.spkb");  // Overwriting would wait for the disk.
    return sim::target().open(folder.write("other.spkb", bytes));
  }

  ScratchFolder folder;
};

TEST_F(SimImage, RunsAsTheNetworkDoes) {
  for (uint64_t seed = 0; seed < 40; ++seed) {
    const Case test = randomCase(seed);
    const auto compiled = compile(test.network);
    compiled->write(folder / "image");
    ASSERT_TRUE(sim::target().recognizes(folder / "image"));
    const auto opened = sim::target().open(folder / "image");
    EXPECT_EQ(opened->manifest().serialize(), compiled->manifest().serialize());
    EXPECT_EQ(opened->summary().synapses, test.network.synapses.size());
    ASSERT_EQ(run(*opened->boot(2), test),
              ReferenceSimulator(test.network, test.inputs, test.key).runUntil(test.ticks));
  }
}

TEST_F(SimImage, IsNotMistakenForOtherFiles) {
  EXPECT_FALSE(sim::target().recognizes(folder.write("a.spk", "population x[2]\n")));
  EXPECT_FALSE(sim::target().recognizes(folder / "missing"));
  EXPECT_THAT([&] { open("population x[2]\n"); },
              ThrowsMessage<Error>(HasSubstr("not a simulator")));
}

TEST_F(SimImage, NamesAnotherVersion) {
  std::string bytes = sample();
  bytes[8] = 7;
  EXPECT_THAT([&] { open(bytes); }, ThrowsMessage<Error>(HasSubstr("has version 7")));
}

TEST_F(SimImage, IsRefusedIfCutShortOrExtended) {
  const std::string bytes = sample();
  for (size_t size = 0; size < bytes.size(); size += 7) {
    ASSERT_THAT([&] { open(bytes.substr(0, size)); }, ThrowsMessage<Error>(HasSubstr("cut short")));
  }
  EXPECT_THROW(open(bytes + '\0'), Error);
}

TEST_F(SimImage, IsRefusedIfAnyByteChanges) {
  const std::string bytes = sample();
  for (size_t i = 0; i < bytes.size(); ++i) {
    std::string changed = bytes;
    changed[i] = static_cast<char>(changed[i] ^ (1 << i % 8));
    ASSERT_THROW(open(changed), Error) << "byte " << i;
  }
}

TEST_F(SimImage, IsRefusedOrRunsIfItsChecksumsWereMadeToMatch) {
  const std::string bytes = sample();
  int refused = 0, ran = 0;
  size_t start = 256;
  for (size_t entry = 16; entry < 256; entry += 16) {
    uint64_t size = 0;
    std::memcpy(&size, &bytes[entry], sizeof size);
    ASSERT_GT(size, 0);
    Dice dice(entry);
    for (int trial = 0; trial < 200; ++trial) {
      std::string forged = bytes;
      forged[start + dice.between(0, size - 1)] = dice.oneOf<char>({0, 1, 2, 3, 64, 127, -1});
      const uint64_t checksum = XXH3_64bits(&forged[start], size);
      std::memcpy(&forged[entry + 8], &checksum, sizeof checksum);
      try {
        const auto image = open(forged);
        const auto machine = image->boot(2);
        machine->reset({});
        for (const uint32_t tunable : {0, 1}) machine->set(TunableId{tunable}, 1.5);
        for (const Spike& spike : run(*machine, {.inputs = {at(0, 0)}, .ticks = 30})) {
          ASSERT_LT(spike.neuron, 3);
        }
        ++ran;
      } catch (const Error&) {
        ++refused;
      }
    }
    start += (size + 63) / 64 * 64;
  }
  EXPECT_GT(refused, 500);
  EXPECT_GT(ran, 500);
}

}  // namespace
}  // namespace spk::testing
