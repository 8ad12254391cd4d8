#include "targets/mapping/verify.h"

#include <algorithm>

#include "targets/mapping/emulator.h"
#include "targets/sim/target.h"

namespace spk::mapping {
namespace {

/// One side of the comparison.
struct Runner : SpikeSink {
  Runner(std::unique_ptr<Machine> booted, const Manifest& manifest)
      : machine(std::move(booted)), stops(manifest.origins.neuronCount()) {
    for (const NeuronId neuron : manifest.stopWhen) stops[neuron] = true;
  }

  void start(const Manifest& manifest, const RunKey& key) {
    machine->reset(key);
    for (const Input& input : manifest.inputs) {
      std::vector<Spike> train = input.trains[key.index % input.trains.size()];
      std::ranges::sort(train);
      machine->inject(train);
    }
  }

  Halt runUntil(Tick until) {
    spikes.clear();
    const Halt halt = machine->advance(until, *this);
    std::ranges::sort(spikes);
    return halt;
  }

  bool onSpikes(Tick tick, std::span<const NeuronId> neurons) override {
    for (const NeuronId neuron : neurons) spikes.push_back({tick, neuron});
    return std::ranges::none_of(neurons, [&](NeuronId neuron) { return stops[neuron]; });
  }

  std::unique_ptr<Machine> machine;
  std::vector<bool> stops;
  std::vector<Spike> spikes;
};

void compare(const Runner& chip, const Runner& simulator, const Image& image, int64_t run) {
  const auto [ours, theirs] = std::ranges::mismatch(chip.spikes, simulator.spikes);
  if (ours == chip.spikes.end() && theirs == simulator.spikes.end()) return;
  const bool extra =
      theirs == simulator.spikes.end() || (ours != chip.spikes.end() && *ours < *theirs);
  const auto [tick, neuron] = extra ? *ours : *theirs;
  const Manifest& manifest = image.manifest();
  const std::string emulator = fmt::format("the {} emulator", image.summary().target);
  throw Error(Fault::Target,
              "the first spike that differs: '{}' fires at step {}{} in {}, but not in {}",
              manifest.origins.nameOf(neuron), static_cast<double>(tick) / manifest.ticksPerStep,
              manifest.runs > 1 ? fmt::format(" of run {}", run) : "",
              extra ? emulator : "the simulator", extra ? "the simulator" : emulator)
      .at(manifest.origins.locationOf(neuron))
      .help("--approximate can move spikes; without it, this is a fault in spk");
}

}  // namespace

Verified verify(const Program& program, const Image& image, const VerifyOptions& options,
                Console& console) {
  const Manifest& manifest = program.manifest;
  Runner chip(image.boot(options.threads), manifest);
  const auto& drawer = dynamic_cast<const ChipMachine&>(*chip.machine);
  const std::unique_ptr<Image> reference = sim::target().compile(program, {}, console);
  const auto replay = [&](NeuronId neuron, Tick) { return drawer.drawAgreed(neuron); };
  Runner simulator(sim::boot(*reference, {.coins = replay}), manifest);

  // The chip can tell only its latest draws.
  const Tick stride = image.summary().exact ? 256 : 1;
  const Tick end = manifest.stopAfter.value_or(options.longestRun);
  Verified verified{.runs = std::min(manifest.runs, options.mostRuns)};
  for (int64_t run = 0; run < verified.runs; ++run) {
    const RunKey key{options.seed, static_cast<uint64_t>(run), run};
    chip.start(manifest, key);
    simulator.start(manifest, key);
    for (Halt halt = Halt::Reached; halt == Halt::Reached && chip.machine->now() < end;) {
      console.throwIfInterrupted();
      const Tick until = std::min(end, chip.machine->now() + stride);
      halt = chip.runUntil(until);
      // If the chip fell silent too soon, the simulator's next spike shows it.
      simulator.runUntil(halt == Halt::Silent ? end : until);
      compare(chip, simulator, image, run);
      verified.spikes += chip.spikes.size();
    }
    verified.ticks += chip.machine->now();
  }
  return verified;
}

}  // namespace spk::mapping
