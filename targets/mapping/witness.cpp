#include "targets/mapping/witness.h"

#include <algorithm>

namespace spk::mapping {
namespace {

constexpr Tick kHistorySteps = 64;

}  // namespace

Witness::Witness(const SourceMap& map, const Manifest& manifest)
    : map_(map), origins_(manifest.origins), ticksPerStep_(manifest.ticksPerStep) {
  for (uint32_t index = 0; index < map.vetoes.size(); ++index) {
    vetoOf_[map.vetoes[index].neuron] = index;
    vetoOf_[map.vetoes[index].coin] = index;
  }
  if (map.guards.empty()) return;
  guardsFrom_ = Lists<uint32_t>::group(map.guards.size(), map.modelOf.size(),
                                       [&](uint32_t index) { return map.guards[index].pre; });
}

void Witness::reset() {
  lastSpike_.assign(map_.modelOf.size(), -kNever);
  busyUntil_ = 0;
  synapticEvents_ = 0;
  histories_.assign(map_.vetoes.size(), {});
  bans_.assign(guardsFrom_.size(), {});
  for (const Guard& guard : map_.guards) {
    if (guard.pre == kNoNeuron) bans_[guard.post] = {0, guard.reason};
  }
}

void Witness::onSpike(NeuronId neuron, Tick tick) {
  lastSpike_[neuron] = tick;
  busyUntil_ = std::max(busyUntil_, tick + map_.longestDelay[neuron] + 1);
  synapticEvents_ += map_.fanOut[neuron];
  if (!bans_.empty()) enforceGuards(neuron, tick);
  if (vetoAt(neuron, tick)) {
    throw outOfRange(neuron, tick, "it rose too far above its threshold to be held back");
  }
}

void Witness::enforceGuards(NeuronId neuron, Tick tick) {
  if (const auto [from, reason] = bans_[neuron]; tick >= from) {
    if (reason == Guard::Reason::Timer) {
      throw Error(Fault::Run, "'{}' fires again at step {}, but its long delays hold one spike",
                  origins_.nameOf(neuron), tick / ticksPerStep_)
          .at(origins_.locationOf(neuron))
          .help("give each input one value in a run, and reset before the next");
    }
    throw outOfRange(neuron, tick,
                     reason == Guard::Reason::LoweredThreshold
                         ? "it reached the highest threshold that the chip has"
                         : "it overcame the strongest inhibition that the chip has");
  }
  for (const uint32_t index : guardsFrom_[neuron]) {
    const Guard& guard = map_.guards[index];
    Ban& ban = bans_[guard.post];
    if (tick + guard.delay < ban.from) ban = {tick + guard.delay, guard.reason};
  }
}

void Witness::onHelperSpike(NeuronId helper, Tick chipTick) {
  const auto found = vetoOf_.find(helper);
  if (found == vetoOf_.end()) return;
  const Tick step =
      (chipTick + map_.vetoes[found->second].lead - map_.time.leadIn) / map_.time.scale;
  auto& [latest, steps] = histories_[found->second];
  if (step <= latest) return;
  steps = (step - latest < kHistorySteps ? steps << (step - latest) : 0) | 1;
  latest = step;
}

const Veto* Witness::vetoAt(NeuronId neuron, Tick tick) const {
  const auto found = vetoOf_.find(neuron);
  if (found == vetoOf_.end()) return nullptr;
  const auto [latest, steps] = histories_[found->second];
  const bool vetoed =
      tick <= latest && latest - tick < kHistorySteps && steps >> (latest - tick) & 1;
  return vetoed ? &map_.vetoes[found->second] : nullptr;
}

Error Witness::outOfRange(NeuronId neuron, Tick tick, std::string_view cause) const {
  const bool isHelper = neuron >= lastSpike_.size();
  Error error(Fault::Run, "'{}' left the chip's range by step {}: {}",
              isHelper ? "a helper" : origins_.nameOf(neuron), tick / ticksPerStep_, cause);
  if (!isHelper) error.at(origins_.locationOf(neuron));
  return error.help("keep its voltage and its weights closer together, or use the simulator");
}

}  // namespace spk::mapping
