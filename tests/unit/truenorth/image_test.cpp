// The folder that a compiled program is written to.
#include <llvm/Support/Endian.h>
#include <llvm/Support/Program.h>

#include "runtime/support/files.h"
#include "targets/truenorth/model/model_file.h"
#include "targets/truenorth/run_model.h"
#include "tests/unit/truenorth/compile.h"

namespace spk::truenorth {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Folder : public ::testing::Test, protected ProgramBuilder {
 protected:
  /// An input at steps 0 and 4 reaches a watched gate 3 steps later.
  void buildRelay() {
    const NeuronId in = input({{0, 4}});
    const NeuronId out = add({.decay = 1});
    connect(in, out, 1, 3);
    watch(program, out);
    program.manifest.stopAfter = 20;
  }
  void write() { compile(program)->write(image); }
  std::string read(std::string_view name) const {
    return readFile(image / name)->getBuffer().str();
  }

  testing::ScratchFolder scratch;
  std::filesystem::path image = scratch / "image";
};

TEST_F(Folder, RunsAsItsSourceDoes) {
  for (uint64_t seed = 0; seed < 6; ++seed) {
    program = testing::randomProgram(seed, {.maxWeight = 300,
                                            .steps = 40,
                                            .subtracts = seed % 2 == 0,
                                            .coins = seed % 2 == 0,
                                            .tunables = seed % 2 == 1,
                                            .runs = 2});
    watch(program, 3, 30);
    write();
    ASSERT_TRUE(target().recognizes(image));
    EXPECT_GT(testing::expectSameSpikes(program, *target().open(image)->boot(1), seed), 100);
  }
}

TEST_F(Folder, IbmsFilesAloneGiveTheOutputs) {
  buildRelay();
  write();
  std::string csv;
  llvm::raw_string_ostream out(csv);
  Console console;
  runModel({image / "model.json", image / "input.sfti", 20, SpikeFormat::Csv}, out, console);
  EXPECT_THAT(csv, ::testing::EndsWith("destDelay\n3,0,0,-32,0,1\n7,0,0,-32,0,1\n"));
  EXPECT_THAT(read("model.conf"), HasSubstr("\"tickCount\": 20,"));
  EXPECT_EQ(read("model_outMap.bin"),
            "\2\0\0\0\1\0\0\0\1\0\0\0\1\0\0\0\1\0\0\0\1\0\0\0\3\0\0\0o\0u\0t\0\0\0\0\0\0\0"s);
}

TEST_F(Folder, CoreletsNestAsBricksDo) {
  for (const char* name : {"top", "mul#1.add#2.carry", "mul#1.add#3.carry"}) {
    add({.bias = 1}, 256);
    lastGroup().name = name;
  }
  write();
  std::vector<Corelet> corelets;
  for (const Core& core : readModel(image / "model.json").cores) corelets.push_back(core.corelet);
  EXPECT_THAT(corelets, ElementsAre(Corelet{"program", 0}, Corelet{"add", 2, {1, 0}},
                                    Corelet{"add", 3, {1, 0}}));
}

TEST_F(Folder, DamageIsAnError) {
  buildRelay();
  for (const auto& [file, good, bad, complaint] : std::vector<std::array<std::string, 4>>{
           {"manifest.json", "\"version\":1", "\"version\":2", "this spk reads version 1"},
           {"manifest.json", "\"input_pins\":[[0,0", "\"input_pins\":[[0,9", "input_pins"},
           {"manifest.json", "\"neurons\":[[],[0,0]", "\"neurons\":[[],[]", "neurons"},
           {"manifest.json", "\"sites\":[", "\"sites\":[[0,0],", "sites"},
           {"manifest.json", "\"owners\":[[1]", "\"owners\":[[2]", "owners"},
           {"manifest.json", "\"mesh_side\":64", "\"mesh_side\":0", "manifest.json"},
           {"model.json", "-32", "-33", "does not match the model's outputs"},
           {"input.sfti", "\"srcTime\":2", "\"srcTime\":3", "--stimulus"}}) {
    write();
    std::string text = read(file);
    scratch.write("image/" + file, text.replace(text.find(good), good.size(), bad));
    EXPECT_THAT(errorOf([&] { target().open(image); }), HasSubstr(complaint));
  }
}

/// What stand_in/describe.m prints.
std::string describe(const Model& model) {
  std::string text;
  for (const Core& core : model.cores) {
    for (const uint8_t type : core.crossbar.axonTypes) text += std::to_string(type);
    text += '\n';
    for (int n = 0; n < kCoreSize && core.neurons[n].used(); ++n) {
      const CoreNeuron& neuron = core.neurons[n];
      const NeuronType& type = model.types[neuron.type];
      for (const Amount& weight : type.weights) text += fmt::format("{} ", weight.value());
      text += fmt::format("{} {} {} {} {:d} {:d} {:d} {} {} {} {} {} :", type.leak.value(),
                          type.threshold, type.floor, static_cast<int>(type.resetMode),
                          type.saturates, type.leakReversal, type.leak.stochastic, type.noiseBits,
                          type.initial, neuron.destCore, neuron.destAxon, neuron.delay);
      for (int axon = 0; axon < kCoreSize; ++axon) {
        if (core.crossbar.rows[axon][n]) text += fmt::format(" {}", axon);
      }
      text += '\n';
    }
  }
  return text;
}

/// The same for the input pins, from their connector map.
std::string describePins(llvm::StringRef map) {
  using namespace llvm::support::endian;
  const uint32_t pins = read32le(map.data() + 8);
  const char* cores = map.end() - 6 * pins;
  std::string text;
  for (uint32_t pin = 0; pin < pins; ++pin)
    text += fmt::format("{} {}\n", read32le(cores + 4 * pin), read16le(cores + 4 * pins + 2 * pin));
  return text;
}

TEST_F(Folder, TheCoreletClassBuildsTheSameCoresInOctave) {
  const auto octave = llvm::sys::findProgramByName("octave-cli");
  if (!octave) GTEST_SKIP() << "octave-cli is not installed";
  program =
      testing::randomProgram(3, {.maxWeight = 30, .maxDelay = 30, .steps = 20, .coins = true});
  const std::string awkward = "it's'); exit(1); %\n\xC3\xA9";
  program.manifest.origins.groups[1].name = awkward;
  watch(program, 3, 30);
  write();
  const Model model = readModel(image / "model.json");
  ASSERT_GT(model.cores.size(), 1);

  const std::string printed = scratch / "printed.txt";
  const std::string folder = image;
  ASSERT_EQ(llvm::sys::ExecuteAndWait(
                *octave,
                {*octave, "--norc", "--no-history", "--path", "tests/unit/truenorth/stand_in",
                 "--path", folder, "--eval", "describe(SpkCorelet())"},
                llvm::None, {llvm::None, llvm::StringRef(printed), llvm::None}, 60),
            0);
  EXPECT_EQ(readFile(printed)->getBuffer().str(),
            describe(model) + describePins(read("model_inpMap.bin")) + awkward + "[0]\n");
}

}  // namespace
}  // namespace spk::truenorth
