// Stored images and chip descriptions, sound and damaged.
#include "runtime/support/files.h"
#include "runtime/support/json.h"
#include "targets/loihi/target.h"
#include "tests/unit/loihi/compiling.h"

namespace spk::testing {
namespace {

using nlohmann::json;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;

class StoredImage : public ::testing::Test {
 protected:
  void SetUp() override {
    compileFor(program)->write(folder / "image.json");
    stored = json::parse(std::ifstream(folder / "image.json"));
  }

  std::string errorWith(const std::string& pointer, const json& value) {
    json changed = stored;
    changed[json::json_pointer(pointer)] = value;
    return errorFrom([&] { loihi::target().open(folder.write("changed.json", changed.dump(1))); });
  }

  const Program program =
      randomProgram(5, {.neurons = 20, .steps = 30, .coins = true, .tunables = true});
  ScratchFolder folder;
  json stored;
};

TEST_F(StoredImage, IsRecognisedAndWrittenAgainUnchanged) {
  EXPECT_TRUE(loihi::target().recognizes(folder / "image.json"));
  EXPECT_FALSE(loihi::target().recognizes(folder.write("graph.json", R"({"nodes": []})")));
  loihi::target().open(folder.write("sorted.json", stored.dump(2)))->write(folder / "again.json");
  EXPECT_EQ(readFile(folder / "again.json")->getBuffer(),
            readFile(folder / "image.json")->getBuffer());
}

TEST_F(StoredImage, IsRefusedIfItBreaksALimit) {
  EXPECT_THAT(errorWith("/version", 2), HasSubstr("it has version 2"));
  EXPECT_THAT(errorWith("/chip/core/compartments", 2),
              ContainsRegex("core 0 of chip 0: it needs .* compartments, and has 2"));
  EXPECT_THAT(errorWith("/chip/core/inputAxons", 16), HasSubstr("input axons, and has 16"));
  EXPECT_THAT(errorWith("/chip/core/outputAxons", 32),
              HasSubstr("output axon entries, and has 32"));
  EXPECT_THAT(errorWith("/chip/core/synapseWords", 16), HasSubstr("synapse words, and has 16"));
  EXPECT_THAT(errorWith("/chip/core/thresholdProfiles", 1),
              HasSubstr("threshold profiles, and has 1"));
  EXPECT_THAT(errorWith("/n2Cores/0/synapses/Dly/0", 63), HasSubstr("synapses.Dly is 63"));
  EXPECT_THAT(errorWith("/n2Cores/0/cxCfg/bias/0", 4096), HasSubstr("cxCfg.bias is 4096"));
  EXPECT_THAT(errorWith("/n2Cores/0/synapseFmt/wgtBits/0", 0), HasSubstr("wgtBits is 0"));
  EXPECT_THAT(errorWith("/n2Cores/0/discreteAxons/dstCoreId/0", 99), HasSubstr("nowhere"));
  EXPECT_THAT(errorWith("/n2Cores/0/cxState/v", json::array()), HasSubstr("is not as long"));
}

TEST_F(StoredImage, AFaultHasItsLine) {
  const std::string text = readFile(folder / "image.json")->getBuffer().str();
  const auto errorAfter = [&](std::string_view sound, std::string_view damaged) {
    std::string changed = text;
    changed.replace(changed.find(sound), sound.size(), damaged);
    return errorFrom([&] { loihi::target().open(folder.write("changed.json", changed)); });
  };
  EXPECT_THAT(errorAfter(":1,\n", ":1\n"), ContainsRegex("^3: .*expected '}'"));
  EXPECT_THAT(errorAfter("\"modelOf\":[", "\"modelOf\":[0,"), ContainsRegex("^5: .*source map"));
  EXPECT_THAT(errorAfter("\"stride\"", "\"count\""), ContainsRegex("^6: .*'count' is repeated"));
  EXPECT_THAT(errorAfter("\"delayBits\":", "\"delayBits\":1"),
              ContainsRegex("^9: .*delayBits is 1"));
  EXPECT_THAT(errorAfter("\"delayBits\":", "\"delayBits\":0."),
              ContainsRegex("^11: .*whole number"));
  EXPECT_THAT(errorAfter("\"delayBits\"", "\"bits\""),
              ContainsRegex("^11: .*'delayBits' is missing"));
  EXPECT_THAT(errorAfter("]\n}", "]\n}}"), HasSubstr("more follows its end"));
  EXPECT_EQ(errorAfter("{", "\xEF\xBB\xBF{\r\n\"note\": [{\"by\": \"}\"}],\r\n"), "");
}

TEST_F(StoredImage, NoDamageCrashesTheEmulator) {
  std::vector<std::string> pointers;
  const json flat = stored.flatten();
  for (const auto& entry : flat.items()) {
    if (!entry.key().starts_with("/manifest")) pointers.push_back(entry.key());
  }
  const std::vector<json> values = {-1, 0, 1, 7, 300, 100'000, 3e9, 0.5, "x", nullptr};
  std::mt19937_64 random(1);
  size_t refused = 0;
  for (int trial = 0; trial < 600; ++trial) {
    json changed = stored;
    changed[json::json_pointer(pointers[random() % pointers.size()])] =
        values[random() % values.size()];
    refused += !errorFrom([&] {
                  const auto image =
                      loihi::target().open(folder.write("changed.json", changed.dump()));
                  const auto machine = image->boot(1);
                  machine->reset({});
                  for (uint32_t id = 0; id < program.network.tunables.size(); ++id)
                    machine->set(TunableId{id}, 1);
                  SpikeLog log;
                  machine->advance(10, log);
                }).empty();
  }
  EXPECT_GT(refused, 300);

  const std::string text = stored.dump();
  for (size_t length = 0; length < text.size(); length += text.size() / 50) {
    const auto path = folder.write("cut.json", text.substr(0, length));
    EXPECT_THAT(errorFrom([&] { loihi::target().open(path); }), HasSubstr("cannot be run"));
  }
}

template <typename Row>
void expectFields(const json& schema, const char* within) {
  ASSERT_EQ(schema.at("properties").size(), Row::fields().size());
  for (const loihi::Field<Row>& field : Row::fields()) {
    const json& number = schema.at("properties").at(field.name).at(json::json_pointer(within));
    EXPECT_EQ(number.at("minimum"), field.min) << field.name;
    EXPECT_EQ(number.at("maximum"), field.max) << field.name;
  }
}
template <typename Row>
void expectPart(const json& schema, const Row& /*row*/) {
  expectFields<Row>(schema, "");
}
template <typename Row>
void expectPart(const json& schema, const std::vector<Row>& /*rows*/) {
  expectFields<Row>(schema, "/items");
}

TEST_F(StoredImage, TheSchemaHasEveryFieldAndRange) {
  const json schema = json::parse(std::ifstream("targets/loihi/image.schema.json"));
  for (const auto& entry : stored.items()) EXPECT_TRUE(schema["properties"].contains(entry.key()));
  const loihi::Configuration configuration{};
  expectPart(schema["properties"]["copies"], configuration.copies);
  expectPart(schema["properties"]["inputs"], configuration.inputs);
  const loihi::Core core{};
  forEachPart(core, [&](const char* name, const auto& part) {
    expectPart(schema["$defs"]["core"]["properties"].at(name), part);
  });
}

TEST(ChipDescription, FaultsHaveTheirLines) {
  const ScratchFolder folder;
  const auto errorOf = [&](std::string_view text) {
    return errorFrom([&] { loihi::Chip::from({.chip = folder.write("chip.json", text)}); });
  };
  EXPECT_EQ(errorOf("\xEF\xBB\xBF{ // as it is\r\n}"), "");
  EXPECT_EQ(errorOf("{\"core\": {\n\"compartment\": 5}}"),
            "2: 'core.compartment' is not part of Loihi's description");
  for (const char* value : {"0", "1.5", "\"9\"", "null"}) {
    EXPECT_EQ(errorOf(fmt::format(R"({{"core": {{"compartments": {}}}}})", value)),
              "1: 'core.compartments' must be a whole number from 1 to 4096");
  }
  EXPECT_EQ(errorOf(R"({"core": 1})"), "1: 'core' must be an object");
  EXPECT_EQ(errorOf(R"({"barrier": [{"tiles": 1}]})"), "1: 'barrier' lacks a 'nanoseconds'");
  EXPECT_THAT(errorOf(R"({"board": {"chips": 9000}})"), HasSubstr("from 1 to 8192"));
  EXPECT_THAT(errorOf(R"({"linkBuffer": 1e999})"), HasSubstr("too large"));
  EXPECT_THAT(errorOf("{\n\"linkBuffer\": 2,\n}"), ContainsRegex("^3: this is not JSON: unexp"));
}

TEST(Emit, ListsTheMappingForPeopleAndForSanafe) {
  ProgramBuilder builder;
  builder.input({{0, 2}});
  builder.connect(0, builder.add({.threshold = 7}), 3, 2);
  const auto image = compileFor(builder.program);
  const auto emitted = [&](std::string_view form) {
    std::string text;
    llvm::raw_string_ostream out(text);
    EXPECT_TRUE(image->emit(form, out));
    return text;
  };
  EXPECT_THAT(
      emitted("mapped"),
      HasSubstr("p0[0]\n    -> p1[0] weight 1 delay 2\nchip 0 core 0\n  p1[0] threshold 2"));
  EXPECT_THAT(emitted("sanafe"),
              HasSubstr("[spikes: [1,0,1]]\n  edges:\n    - in.0 -> c0.0: [weight: 1, delay: 2]"));
}

}  // namespace
}  // namespace spk::testing
