#include "targets/sim/verify.h"

#include <llvm/ADT/STLExtras.h>

#include "runtime/support/limits.h"

namespace spk::sim {
namespace {

using llvm::all_of;

bool isNumber(double value) { return !std::isnan(value); }
bool isFraction(double value) { return value >= 0 && value <= 1; }
bool isDelay(Tick delay) { return delay >= 1 && delay < kNever; }

bool soundFigures(const Tables& tables, const Manifest& manifest) {
  const Figures& f = tables.figures;
  int exponent = 0;
  return f.ticksPerStep == manifest.ticksPerStep && f.weightType <= WeightType::Double &&
         std::frexp(f.unit, &exponent) == 0.5 && f.unit <= 1 && f.unit >= 0x1p-32 &&
         f.largestSum >= 0 && isDelay(f.commonDelay) && isDelay(f.longestDelay);
}

bool soundModel(const ChunkModel& model, bool mayDraw) {
  const auto isOdds = [&](int64_t odds) {
    return odds == 0 || odds == kCertain || (mayDraw && odds > 0 && odds < kCertain);
  };
  return all_of(model.threshold, isNumber) && all_of(model.bias, isNumber) &&
         all_of(model.reset, isNumber) && all_of(model.keep, isFraction) &&
         all_of(model.currentKeep, isFraction) && all_of(model.odds, isOdds);
}

bool soundNeurons(const Tables& t, const Manifest& manifest) {
  const size_t neurons = t.neuronCount();
  const size_t chunks = chunksFor(neurons);
  const bool mayDraw = !t.identities.empty();
  if (neurons != manifest.origins.neuronCount() || t.modelOfChunk.size() != chunks ||
      (mayDraw && t.identities.size() != chunks * kChunk) ||
      !all_of(t.modelOfChunk, [&](uint32_t model) { return model < t.models.size(); })) {
    return false;
  }
  for (size_t spare = neurons; spare < chunks * kChunk; ++spare) {
    if (t.models[t.modelOfChunk.back()].odds[spare % kChunk] != 0) return false;
  }
  return all_of(t.models, [&](const ChunkModel& model) { return soundModel(model, mayDraw); }) &&
         all_of(t.initials, isNumber) && all_of(t.variedInitials, isNumber) &&
         all_of(t.variedNeurons, [&](NeuronId neuron) { return neuron < neurons; }) &&
         t.variedInitials.size() == t.variedNeurons.size() * manifest.runs;
}

bool soundRow(const Tables& t, uint32_t begin, uint32_t end) {
  const RouteCode code = t.code();
  uint32_t lastSlice = 0;
  for (uint32_t slot = begin; slot < end; ++slot) {
    const uint32_t route = t.routes[slot];
    const uint32_t slice = code.target(route) >> code.sliceBits();
    if (code.target(route) >= t.neuronCount() || slice < lastSlice) return false;
    lastSlice = slice;
    const bool soundDelay = t.delays.empty()
                                ? code.delay(route) < code.escape()
                                : isDelay(t.delays[slot]) &&
                                      code.delay(route) == std::min(t.delays[slot], code.escape());
    if (!soundDelay) return false;
  }
  return true;
}

bool soundSynapses(const Tables& t) {
  const size_t synapses = t.routes.size();
  if (synapses > kMaxSynapses || t.weightBytes.size() != synapses * t.weightSize() ||
      (!t.delays.empty() && t.delays.size() != synapses) ||
      t.rowStarts.size() != t.neuronCount() + 1 || t.rowStarts.front() != 0 ||
      t.rowStarts.back() != synapses || !llvm::is_sorted(t.rowStarts)) {
    return false;
  }
  bool sound = true;
  forEachRow(t, [&](uint32_t, uint32_t begin, uint32_t end) { sound &= soundRow(t, begin, end); });
  return sound;
}

bool soundKnob(const Tables& t, Knob knob) {
  if (knob.field > static_cast<uint32_t>(Tunable::Field::Weight)) return false;
  const auto field = static_cast<Tunable::Field>(knob.field);
  if (field == Tunable::Field::Probability && t.identities.empty()) return false;
  return knob.index < (field == Tunable::Field::Weight ? t.routes.size() : t.neuronCount());
}

bool soundLearning(const Tables& t) {
  const auto soundRule = [](const LearningRule& rule) {
    return rule.rule <= static_cast<uint64_t>(Plasticity::Rule::Stdp) && rule.min <= rule.max;
  };
  const auto soundSynapse = [&](const LearningSynapse& synapse) {
    return synapse.rule < t.rules.size() && synapse.sender < t.neuronCount() &&
           synapse.slot >= t.rowStarts[synapse.sender] &&
           synapse.slot < t.rowStarts[synapse.sender + 1];
  };
  return (t.learning.empty() || t.figures.weightType == WeightType::Double) &&
         t.learning.size() <= t.routes.size() && all_of(t.rules, soundRule) &&
         all_of(t.learning, soundSynapse) &&
         llvm::is_sorted(t.learning, [](auto& a, auto& b) { return a.id < b.id; });
}

}  // namespace

void requireSound(bool sound, std::string_view otherwise) {
  if (sound) return;
  throw Error(Fault::Image, "the image is damaged: {}", otherwise).help("compile its source again");
}

void verify(const Tables& tables, const Manifest& manifest) {
  requireSound(soundFigures(tables, manifest), "its figures make no sense");
  requireSound(soundNeurons(tables, manifest), "its neurons make no sense");
  requireSound(soundSynapses(tables), "its synapses make no sense");
  requireSound(all_of(tables.knobs, [&](Knob knob) { return soundKnob(tables, knob); }),
               "its tunables make no sense");
  requireSound(soundLearning(tables), "its learning rules make no sense");
}

}  // namespace spk::sim
