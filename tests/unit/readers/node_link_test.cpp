#include "compiler/readers/node_link.h"

#include <algorithm>

#include "compiler/readers/table.h"
#include "compiler/readers/text_file.h"
#include "tests/unit/readers/reader_test.h"
#include "tests/unit/reference_simulator.h"

namespace spk::testing {
namespace {

using NamedSpikes = std::vector<std::pair<Tick, std::string>>;
using NodeLinkTest = ReaderTest;

NamedSpikes spikesOf(const Program& program, Tick steps) {
  std::vector<Spike> given;
  for (const Input& input : program.manifest.inputs) {
    given.insert(given.end(), input.trains[0].begin(), input.trains[0].end());
  }
  ReferenceSimulator simulator(program.network, given);
  NamedSpikes spikes;
  for (const Spike& spike : simulator.runUntil(steps)) {
    spikes.emplace_back(spike.tick, program.manifest.origins.nameOf(spike.neuron));
  }
  std::ranges::sort(spikes);
  return spikes;
}

std::string jsonOf(const Program& program) {
  std::string json;
  llvm::raw_string_ostream out(json);
  writeNodeLink(program, out);
  return json;
}

TEST_F(NodeLinkTest, AppliesFugusDefaultsAndPutsInputsFirst) {
  const Program program = readNodeLink(file(R"({"edges": [{"source": "in", "target": 7.0}],
      "nodes": [{"id": 7, "label": NaN}, {"id": "in", "spike_times": [4, 0, 4.0], "bias": 1},
                {"id": "b", "potential": 2, "voltage": 3, "leakage_constant": 0.75, "decay": 1}]})"));
  EXPECT_THAT(program.manifest.origins.groups[0].labels, ElementsAre("in", "7", "b"));
  const Network& network = program.network;
  EXPECT_EQ(network.neurons[1].threshold, 1);
  EXPECT_EQ(network.neurons[2].initial, 2);
  EXPECT_EQ(network.neurons[2].decay, 0.25);
  EXPECT_EQ(program.manifest.selfDriven, kNoNeuron);
  EXPECT_THAT(program.manifest.inputs[0].trains[0], ElementsAre(Spike{0, {}}, Spike{4, {}}));
  EXPECT_EQ(spikesOf(program, 9), (NamedSpikes{{0, "b"}, {0, "in"}, {4, "in"}, {5, "7"}}));
}

TEST_F(NodeLinkTest, ParallelLinksOverwriteUnlessInAMultigraph) {
  const std::string graph = R"({"nodes": [{"id": 0}], "links": [
      {"source": 0, "target": 0, "weight": 2, "delay": 3.9}, {"source": 0, "target": 0, "weight": 5}])";
  const Network network = readNodeLink(file(graph + "}")).network;
  ASSERT_EQ(network.synapses.size(), 1U);
  EXPECT_EQ(network.synapses[0].weight, 5);
  EXPECT_EQ(network.synapses[0].delay, 3);
  EXPECT_EQ(readNodeLink(file(graph + R"(, "multigraph": true})")).network.synapses.size(), 2U);
}

TEST_F(NodeLinkTest, RefusesBadFiles) {
  const auto withNode = [](const std::string& node) {
    return "{\"links\": [], \"nodes\": [\n" + node + "]}";
  };
  const auto withLink = [](const std::string& link) {
    return R"({"nodes": [{"id": "left"}, {"id": "in", "spike_times": []}], "links": [)" +
           ("\n" + link) + "]}";
  };
  for (const BadFile& bad : std::vector<BadFile>{
           {"", "invalid JSON"},
           {std::string(100'000, '['), "ends too soon"},
           {"[]", "1:1: expected an object"},
           {R"({"nodes": []})", "no 'links'"},
           {R"({"directed": false})", "1:14: a network must be a directed graph"},
           {withNode("") + "{}", "2:3: invalid JSON"},
           {withNode(R"({"id": 1} {"id": 2})"), "2:11: invalid JSON"},
           {withNode("{}"), "2:1: this node has no 'id'"},
           {withNode(R"({"id": 1}, {"id": 1})"), "2:12: there are two nodes"},
           {withNode(R"({"id": 1, "p": 2})"), "2:16: 'p' must be from 0 to 1"},
           {withNode(R"({"id": 1, "bias": NaN})"), "2:19: 'bias' must be a finite number"},
           {withNode(R"({"id": 1, "treshold": 2})"), "did you mean 'threshold'"},
           {withNode(R"({"id": 1, "spike_times": [0.5]})"), "whole"},
           {withLink(R"({"source": "lefr", "target": "left"})"), "did you mean 'left'"},
           {withLink(R"({"source": "left", "target": "in"})"), "2:1: this link ends at 'in'"},
           {withLink(R"({"delay": 0.9})"), "2:11: 'delay' must be at least 1"},
           {withLink(R"({"delay": 1e30})"), "below 2^62"},
       }) {
    EXPECT_THAT(refusalOf([&] { readNodeLink(file(bad.content)); }), HasSubstr(bad.refusal));
  }
}

TEST_F(NodeLinkTest, WritingKeepsDrawsAndTheOrderOfSummation) {
  // In doubles 0.1 + 0.2 + 0.3 exceeds 0.6, and 0.3 + 0.2 + 0.1 does not.
  Program program;
  program.network.neurons = {{.threshold = -1, .identity = 10},
                             {.threshold = 0.6, .decay = 1, .p = 0.5, .identity = UINT64_MAX},
                             {.identity = 12, .isInput = true}};
  const NeuronId sum{1};
  const NeuronId input{2};
  program.network.synapses = {{{}, sum, 0.1, 1}, {{}, sum, 0.2, 1}, {input, sum, 0.3, 1}};
  program.manifest.origins.groups = {{.name = "a\"b", .shape = {3}, .count = 3}};
  program.manifest.inputs = {{.first = input, .trains = {{}}}};
  for (Tick tick = 0; tick < 40; ++tick)
    program.manifest.inputs[0].trains[0].push_back({tick, input});
  EXPECT_GT(spikesOf(program, 40).size(), 80U);
  EXPECT_EQ(spikesOf(readNodeLink(file(jsonOf(program))), 40), spikesOf(program, 40));

  program.network.neurons[0].subtracts = true;
  EXPECT_THROW(jsonOf(program), Error);
}

TEST_F(NodeLinkTest, MatchesFugusTraces) {
  SKIP_WITHOUT_SHARED_DATA();
  int cases = 0;
  for (const auto& entry : std::filesystem::directory_iterator(kSharedData / "fugu")) {
    if (!entry.is_directory()) continue;
    ++cases;
    const Table trace =
        readTable(entry.path() / "expected.csv", {{{"time"}, {"neuron", {}, false}}});
    NamedSpikes expected;
    for (size_t row = 0; row < trace.rows; ++row) {
      expected.emplace_back(std::get<0>(trace.columns[0].values)[row],
                            std::get<2>(trace.columns[1].values)[row]);
    }
    const Tick steps = std::stoi(std::string(TextFile(entry.path() / "steps.txt").text()));
    const Program program = readNodeLink(entry.path() / "network.json");
    EXPECT_EQ(spikesOf(program, steps), expected) << entry.path();
    EXPECT_EQ(spikesOf(readNodeLink(file(jsonOf(program))), steps), expected) << entry.path();
  }
  EXPECT_EQ(cases, 12);
}

}  // namespace
}  // namespace spk::testing
