#include "runtime/session/batch_identity.h"

#include <algorithm>

#include "runtime/support/archive.h"

namespace spk {
namespace {

uint64_t digestOfInputs(const Manifest& manifest, const InputTrains& replacements) {
  uint64_t digest = 0;
  const auto include = [&](size_t input, std::vector<Spike> train) {
    std::ranges::sort(train);
    digest = digestOf(pack(input, train), digest);
  };
  for (size_t i = 0; i < manifest.inputs.size(); ++i) {
    if (replacements.contains(i)) {
      include(i, replacements.at(i));
    } else {
      for (const std::vector<Spike>& train : manifest.inputs[i].trains) include(i, train);
    }
  }
  return digest;
}

}  // namespace

static void transfer(Archive& archive, Moment& moment) { archive(moment.anchor, moment.offset); }

static void transfer(Archive& archive, Tap& tap) {
  archive(tap.neuron, tap.element, tap.lag, tap.weight);
}

static void transfer(Archive& archive, Group& group) {
  archive(group.name, group.shape, group.count, group.positions, group.labels, group.lag);
}

static void transfer(Archive& archive, Probe& probe) {
  SignalType& type = probe.type;
  archive(probe.kind, type.coding, type.shape, type.max, type.min, type.freeSteps, probe.taps,
          probe.synapses, probe.clock, probe.period, probe.start, probe.done);
  for (auto& [first, second] : probe.keeps) archive(first, second);
}

BatchIdentity identityOf(const Image& image, const BatchPlan& plan) {
  const Manifest& manifest = image.manifest();
  return {digestOf(pack(image.fingerprint(), manifest.ticksPerStep, manifest.runs,
                        manifest.stopWhen, manifest.probes, manifest.origins.groups)),
          digestOfInputs(manifest, plan.inputs),
          plan.seed,
          plan.firstNumber,
          plan.runsOf(manifest),
          plan.limitFor(manifest),
          image.summary().target};
}

void transfer(Archive& archive, BatchIdentity& identity) {
  archive(identity.network, identity.inputs, identity.seed, identity.firstNumber, identity.runs,
          identity.limit, identity.target);
}

}  // namespace spk
