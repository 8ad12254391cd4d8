#include "targets/sim/fingerprint.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace spk::sim {
namespace {

/// Each kind of fact has its own seed. The facts' digests are summed, so their order is free.
enum class Fact : uint8_t { Neuron, RunInitial, Synapse, Learning };

uint64_t wordOf(double real) { return std::bit_cast<uint64_t>(real + 0.0); }
uint64_t wordOf(auto whole) { return static_cast<uint64_t>(whole); }

uint64_t digest(Fact fact, auto... fields) {
  const std::array words = {wordOf(fields)...};
  return XXH3_64bits_withSeed(words.data(), sizeof words, wordOf(fact));
}

uint64_t ofNeurons(const Tables& t) {
  uint64_t sum = 0;
  for (size_t id = 0; id < t.neuronCount(); ++id) {
    const ChunkModel& model = t.models[t.modelOfChunk[id / kChunk]];
    const size_t lane = id % kChunk;
    const bool draws = model.odds[lane] > 0 && model.odds[lane] < kCertain;
    sum += digest(Fact::Neuron, id, model.threshold[lane], model.bias[lane], model.reset[lane],
                  model.keep[lane], model.currentKeep[lane], model.odds[lane],
                  model.subtracts >> lane & 1, t.initials[id], draws ? t.identities[id] : 0);
  }
  const size_t varied = t.variedNeurons.size();
  for (size_t i = 0; i < t.variedInitials.size(); ++i)
    sum += digest(Fact::RunInitial, i / varied, t.variedNeurons[i % varied], t.variedInitials[i]);
  return sum;
}

uint64_t ofSynapses(const Tables& t) {
  const auto ofSlot = [&, code = t.code()](size_t sender, uint32_t slot) {
    return digest(Fact::Synapse, sender, code.target(t.routes[slot]), t.delayOf(slot),
                  t.weightOf(slot));
  };
  uint64_t sum = 0;
  forEachRow(t, [&](uint32_t sender, uint32_t begin, uint32_t end) {
    for (uint32_t slot = begin; slot < end; ++slot) sum += ofSlot(sender, slot);
  });
  for (const LearningSynapse& synapse : t.learning) {
    const LearningRule& rule = t.rules[synapse.rule];
    sum += digest(Fact::Learning, synapse.id, ofSlot(synapse.sender, synapse.slot), rule.rule,
                  rule.potentiation, rule.depression, rule.tau, rule.min, rule.max);
  }
  return sum;
}

}  // namespace

uint64_t fingerprintOf(const Tables& tables) { return ofNeurons(tables) + ofSynapses(tables); }

}  // namespace spk::sim
