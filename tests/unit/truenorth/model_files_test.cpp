#include <gmock/gmock.h>

#include "targets/truenorth/model/model_file.h"
#include "targets/truenorth/run_model.h"
#include "tests/unit/test_files.h"
#include "tests/unit/truenorth/models.h"

namespace spk::truenorth {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string textOf(const Model& model) {
  std::string text;
  llvm::raw_string_ostream out(text);
  writeModel(model, out);
  return text;
}

/// Axon 3 makes neuron 1 fire, on output pin 258.
Model relay() {
  Model model;
  model.types.push_back({.weights = {Amount(), Amount(), Amount::of(1)}});
  Core& core = model.cores.emplace_back();
  core.neurons[1] = {1, kFirstOutputCore - 1, 2};
  core.crossbar.axonTypes[3] = 2;
  core.crossbar.rows[3].set(1);
  return model;
}

constexpr std::string_view kSfti =
    R"({"class":"SpikeWriter","encoding":"TEXT","nscsVersion":"1.4.0"}
{"version":"sfti1.0","defaultDestinationDelay":1}
{"spike":{"srcTime":4,"destCore":0,"destAxon":3}}
)";

TEST(ModelFile, ComesBackAsItWasWritten) {
  std::mt19937 random(2);
  Model model = randomModel(random, 3, 200, kMaxThreshold);
  model.cores[2].crossbar = model.cores[0].crossbar;
  model.cores[1].corelet = {"a \"quoted\" name", 2, {1, 0}};
  model.types[1].leak = {-1, 0, true};
  const testing::ScratchFolder folder;
  EXPECT_THAT(textOf(model), HasSubstr("coreProt0000001"));
  EXPECT_TRUE(readModel(folder.write("model.json", textOf(model))) == model);
}

TEST(ModelFile, PutsNeuronZeroInTheTopBit) {
  EXPECT_THAT(textOf(relay()), HasSubstr(R"({"type":"S2","synapses":"40 00 00)"));
}

TEST(ModelFile, NeedsNoCoreletClass) {
  const testing::ScratchFolder folder;
  const std::string key = R"("coreletClass":"",)";
  std::string text = textOf(relay());
  text.erase(text.find(key), key.size());
  EXPECT_TRUE(readModel(folder.write("model.json", text)) == relay());
}

TEST(ModelFile, TakesAnObjectForEachNeuron) {
  std::string list = R"("neurons":[)";
  for (int n = 0; n < kCoreSize; ++n) {
    list += fmt::format(R"({{"type":"{}","dendrite":{},"destCore":{},"destAxon":{},"delay":1}},)",
                        n == 1 ? "-7253" : "N00000000", n, n == 1 ? -33 : -1, n == 1 ? 2 : 0);
  }
  list.back() = ']';
  std::string text = textOf(relay());
  text.replace(text.find("N00000001"), 9, "-7253");
  const size_t columns = text.find("\"neurons\"");
  text.replace(columns, text.find('}', columns) + 1 - columns, list);
  const testing::ScratchFolder folder;
  EXPECT_TRUE(readModel(folder.write("model.json", text)) == relay());
}

TEST(ModelFile, PointsAtWhatIsWrong) {
  const testing::ScratchFolder folder;
  for (const auto& [good, bad, complaint] : std::vector<std::array<std::string, 3>>{
           {"\"coreCount\":1", "\"coreCount\":2", "does not match"},
           {"\"s2\":1", "\"s2\":256", "from 0 to 255"},
           {"\"alpha\":1", "\"alpha\":1.5", "whole number"},
           {"\"types\":[\"0:1\"", "\"types\":[0,26", "N0000001A"},
           {"\"0:255\"", "\"0:999999999\"", "more than 256"},
           {"\"0:255\"", "\"0:0:255\"", "endless"},
           {"\"0:255\"", "\"zero\"", "none of"},
           {"-33", "1", "from"},
           {"\"1x256\"", "\"0x256\"", "connected neuron"},
           {"S2", "S4", "S0, S1"},
           {"40 00", "40", "32 bytes"},
           {"\"id\":0,", "\"id\":0,,", "not JSON"}}) {
    std::string text = textOf(relay());
    const size_t place = text.find(good);
    text.replace(place, good.size(), bad);
    try {
      readModel(folder.write("model.json", text));
      ADD_FAILURE() << bad << " was accepted";
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), HasSubstr(complaint));
      EXPECT_EQ(error.where().line, 1 + std::count(text.begin(), text.begin() + place, '\n'))
          << bad;
    }
  }
}

TEST(ModelFile, RefusesEveryTruncationAndDeepNesting) {
  const testing::ScratchFolder folder;
  const std::string text = textOf(relay());
  for (size_t size = 0; size + 2 < text.size(); size += 397) {
    EXPECT_THROW(readModel(folder.write("model.json", text.substr(0, size))), Error);
  }
  EXPECT_THROW(readModel(folder.write("model.json", std::string(1'000'000, '['))), Error);
}

TEST(ModelFile, MayEndInCommentsButNotInASecondModel) {
  const testing::ScratchFolder folder;
  const std::string text = "/* notes */\n" + textOf(relay());
  EXPECT_TRUE(readModel(folder.write("model.json", text + "// the end\n")) == relay());
  EXPECT_THROW(readModel(folder.write("model.json", text + text)), Error);
}

TEST(SpikeFiles, TextAndBinaryInputsAgree) {
  using namespace std::string_literals;
  const testing::ScratchFolder folder;
  std::string written;
  llvm::raw_string_ostream out(written);
  writeStimulus(std::array{Stimulus{4, AxonId(3)}}, out);
  EXPECT_EQ(written, kSfti);
  for (const std::string& content : {written, "\xEF\xBB\xBF"s + written + "\r\n\r\n/* the end */",
                                     "{\"encoding\":\"RAWI3\"}\n\xFF\0\0\0\4\0\0\0\0\0\0\0\3"s}) {
    EXPECT_THAT(readStimulus(folder.write("in", content), relay()),
                ElementsAre(Stimulus{4, AxonId(3)}));
  }
  EXPECT_THROW(readStimulus(folder.write("in", written), Model()), Error);
}

TEST(RunModel, WritesOutputSpikesAtTheirFiringTick) {
  const testing::ScratchFolder folder;
  const ModelRun run = {folder.write("model.json", textOf(relay())), folder.write("in.sfti", kSfti),
                        10};
  EXPECT_TRUE(isModelFile(run.model));
  EXPECT_FALSE(isModelFile(*run.stimulus));
  std::string written;
  llvm::raw_string_ostream out(written);
  Console console;
  EXPECT_EQ(runModel(run, out, console).spikes, 1);
  EXPECT_THAT(
      written,
      ::testing::EndsWith(
          R"({"spike":{"srcTime":5,"srcCore":0,"srcNeuron":1,"destCore":-33,"destAxon":2,"destDelay":1}})"
          "\n"));
}

}  // namespace
}  // namespace spk::truenorth
