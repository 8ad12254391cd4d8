// The emulator against traces from nengo-loihi and brian2_loihi.
#include <sstream>

#include "runtime/support/json.h"
#include "targets/loihi/emulator.h"
#include "tests/unit/engine/spike_log.h"
#include "tests/unit/test_files.h"

namespace spk::testing {
namespace {

using namespace loihi;
using nlohmann::json;

/// One core, with an axon for each synapse. Inputs are the neurons after the compartments.
Configuration configurationOf(const json& network) {
  Configuration configuration{Chip::from({})};
  Core& core = configuration.cores.emplace_back();
  const json& shared = network["shared"];
  core.dendriteSharedCfg = {shared["dsOffset"], shared["dmOffsets"], shared["negVmLimit"],
                            shared["posVmLimit"]};
  for (const json& cx : network["compartments"]) {
    const auto index = static_cast<int32_t>(core.cxCfg.size());
    core.cxProfileCfg.push_back({cx["decayU"], cx["decayV"], cx["refractDelay"]});
    core.vthProfileCfg.push_back({cx["vth"], 0});
    core.cxCfg.push_back({cx["bias"], cx["biasExp"], index, index});
    core.cxState.push_back({0, 0});
    core.labels.push_back({index});
  }
  for (const json& format : network["formats"]) {
    core.synapseFmt.push_back({.wgtExp = format["wgtExp"], .fanoutType = format["fanoutType"]});
  }
  for (const json& row : network["synapses"]) {
    const auto axon = static_cast<int32_t>(core.synapses.size());
    const int32_t source = row[1];
    core.synapses.push_back({row[2], row[4], row[5], row[3].get<int32_t>() + 1});
    core.synapseMap.push_back({axon, 1});
    if (row[0] == "cx") {
      core.discreteAxons.push_back({source, 0, 0, axon});
    } else {
      configuration.inputs.push_back(
          {static_cast<int32_t>(core.cxCfg.size()) + source, 0, 0, axon});
    }
  }
  return configuration;
}

class GoldenTrace : public ::testing::TestWithParam<const char*> {};

TEST_P(GoldenTrace, EveryStateAndSpikeMatches) {
  SKIP_WITHOUT_SHARED_DATA();
  const std::filesystem::path folder = kSharedData / "loihi" / GetParam();
  const json network = json::parse(std::ifstream(folder / "network.json"));
  const Configuration configuration = configurationOf(network);
  const uint32_t compartments = network["compartments"].size();

  std::vector<Spike> inputs;
  uint32_t neurons = compartments;
  for (const json& steps : network["inputs"]) {
    for (const Tick step : steps) inputs.push_back({step - 1, NeuronId{neurons}});
    ++neurons;
  }
  std::ranges::sort(inputs);
  const Origins origins;
  loihi::Emulator emulator(configuration, neurons, origins, 1, Overflow::Wraps);
  emulator.reset({});
  emulator.inject(inputs);

  std::ifstream expected(folder / "expected.csv");
  std::string line;
  std::getline(expected, line);
  for (Tick step = 1; step <= network["steps"]; ++step) {
    SpikeLog log;
    emulator.advance(step, log);
    std::ostringstream row;
    row << step;
    for (uint32_t cx = 0; cx < compartments; ++cx) {
      const auto [u, v] = emulator.state(NeuronId{cx});
      row << ',' << u << ',' << v << ',' << std::ranges::count(log.spikes, cx, &Spike::neuron);
    }
    expected >> line;
    ASSERT_EQ(row.str(), line);
  }
}

INSTANTIATE_TEST_SUITE_P(Loihi, GoldenTrace,
                         ::testing::Values("delays", "if_bias", "leaky_mixed", "overflow_clamp",
                                           "weight_formats"));

}  // namespace
}  // namespace spk::testing
