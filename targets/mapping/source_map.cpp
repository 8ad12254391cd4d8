// The stored form of a source map. docs/mapping.md describes it.
#include "targets/mapping/source_map.h"

#include <cmath>
#include <numeric>

#include "runtime/network/stored_json.h"

using nlohmann::json;

namespace spk {

// NOLINTBEGIN(readability-identifier-naming): the macros name their own parameters.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunInitials, neurons, values)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tunable, field, index, min, max)

namespace mapping {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TimeMap, scale, leadIn)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Range<int64_t>, low, high)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Veto, neuron, coin, lead, weight)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Guard, pre, post, delay, reason)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Register, field, index, range, lag, perRun)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Dial, tunable, neuron, first, count)

// There may be a model for every neuron, so each is a row. JSON has no infinity.
void to_json(json& out, const Model& model) {
  const auto finite = [](double value) { return std::clamp(value, -1e308, 1e308); };
  const Neuron& n = model.neuron;
  out = {finite(n.threshold), n.decay,       finite(n.bias), finite(n.reset),
         finite(n.initial),   n.p,           n.currentDecay, n.subtracts,
         n.isInput,           model.unit,    model.offset,   model.afterSpike,
         model.forgets,       model.weakened};
}
void from_json(const json& in, Model& model) {
  model = {
      {in.at(0), in.at(1), in.at(2), in.at(3), in.at(4), in.at(5), in.at(6), 0, in.at(7), in.at(8)},
      in.at(9),
      in.at(10),
      in.at(11),
      in.at(12),
      in.at(13)};
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceMap, time, chipNeurons, models, modelOf, fanOut,
                                   longestDelay, runInitials, vetoes, guards, registers, dials,
                                   mayRound, rounded, draws, notes)
// NOLINTEND(readability-identifier-naming)

namespace {

constexpr StoredJson kStored{"source map", 1};

void require(bool sound, std::string_view what) { kStored.require(sound, what); }

bool isTick(Tick tick) { return tick >= 0 && tick < kNever; }

void checkRegisters(const SourceMap& map, size_t neurons) {
  for (const auto& [field, index, range, lag, perRun] : map.registers) {
    require(field < Register::Field::Bias && range.low <= range.high && isTick(lag), "register");
    for (const int64_t value : perRun) {
      require(value >= range.low && value <= range.high, "register");
    }
  }
  for (const Dial& dial : map.dials) {
    require(dial.tunable.field <= Tunable::Field::Weight && dial.neuron < neurons, "tunable");
    require(dial.count % 2 == 1 && uint64_t{dial.first} + dial.count <= map.registers.size(),
            "tunable");
  }
}

void check(const SourceMap& map, size_t neurons) {
  constexpr Tick kLongestStep = 1 << 20;
  const auto [scale, leadIn] = map.time;
  require(scale >= 1 && scale <= kLongestStep && leadIn >= 0 && leadIn <= kLongestStep, "time map");
  require(map.chipNeurons >= neurons && map.modelOf.size() == neurons &&
              map.fanOut.size() == neurons && map.longestDelay.size() == neurons,
          "number of neurons");
  for (const Model& model : map.models) require(model.unit > 0, "unit");
  for (const uint32_t model : map.modelOf) require(model < map.models.size(), "model");
  for (const Tick delay : map.longestDelay) require(isTick(delay), "delay");
  for (const NeuronId neuron : map.runInitials.neurons) require(neuron < neurons, "initial");
  for (const Veto& veto : map.vetoes) {
    require(veto.neuron < neurons && veto.coin >= neurons && veto.coin < map.chipNeurons &&
                veto.lead >= 0 && veto.lead <= leadIn,
            "veto");
  }
  for (const Guard& guard : map.guards) {
    require((guard.pre < neurons || guard.pre == kNoNeuron) && guard.post < neurons &&
                isTick(guard.delay) && guard.reason <= Guard::Reason::Timer,
            "guard");
  }
  checkRegisters(map, neurons);
}

}  // namespace

uint64_t SourceMap::sourceSynapses() const {
  return std::accumulate(fanOut.begin(), fanOut.end(), uint64_t{0});
}

std::string SourceMap::serialize() const { return kStored.write(*this); }

SourceMap SourceMap::parse(std::string_view text, size_t sourceNeurons) {
  SourceMap map = kStored.read(text, [](const json& in) { return in.get<SourceMap>(); });
  check(map, sourceNeurons);
  return map;
}

}  // namespace mapping
}  // namespace spk
