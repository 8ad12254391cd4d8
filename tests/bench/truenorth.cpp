// Times the TrueNorth emulator on IBM's reference load: 20 Hz, and 128 synapses for each neuron.
// Usage: truenorth_bench [CORES [MODEL.json]], where the file receives the model.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <numeric>
#include <random>

#include "runtime/support/files.h"
#include "targets/truenorth/emulator/emulator.h"
#include "targets/truenorth/model/model_file.h"

namespace spk::truenorth {
namespace {

constexpr Tick kTicks = 1000;
constexpr int kTicksBetweenSpikes = 50;
constexpr int kRepeats = 2;

/// Every neuron has a type of its own, and sends to an axon anywhere on the chip. Its weights
/// cancel on average, so its leak sets its rate.
Model referenceLoad(size_t cores) {
  std::mt19937_64 random(1);
  const auto pick = [&](int low, int high) {
    return std::uniform_int_distribution(low, high)(random);
  };
  Model model;
  model.cores.resize(cores);
  std::vector<uint32_t> axons(model.neuronSlots());
  std::iota(axons.begin(), axons.end(), 0);
  std::ranges::shuffle(axons, random);
  auto axon = axons.begin();
  for (Core& core : model.cores) {
    for (int n = 0; n < kCoreSize; ++n, ++axon) {
      core.crossbar.axonTypes[n] = n % kAxonTypes;
      for (uint64_t& word : core.crossbar.rows[n].words) word = random();
      const int a = pick(1, 100);
      const int b = pick(1, 100);
      const int leak = pick(50, kMaxWeight);
      core.neurons[n] = {
          static_cast<uint32_t>(model.types.size()), static_cast<int32_t>(*axon / kCoreSize),
          static_cast<int16_t>(*axon % kCoreSize), static_cast<uint8_t>(pick(1, kMaxDelay))};
      model.types.push_back(
          {.weights = {Amount::of(a), Amount::of(-a), Amount::of(b), Amount::of(-b)},
           .leak = Amount::of(leak),
           .threshold = leak * kTicksBetweenSpikes,
           .floor = kMaxThreshold,
           .resetMode = ResetMode::Linear,
           .initial = pick(0, leak * kTicksBetweenSpikes)});
    }
  }
  return model;
}

struct Counter : SpikeSink {
  bool onSpikes(Tick /*tick*/, std::span<const NeuronId> neurons) override {
    spikes += neurons.size();
    return true;
  }
  double spikes = 0;
};

void measure(const Model& model, int threads) {
  const Chip chip;
  Emulator emulator(model, chip, chip.sitesInOrder(model.cores.size()), {.threads = threads});
  std::chrono::duration<double> best = std::chrono::hours(1);
  Counter counter;
  for (int repeat = 0; repeat < kRepeats; ++repeat) {
    counter.spikes = 0;
    emulator.reset({});
    const auto start = std::chrono::steady_clock::now();
    emulator.advance(kTicks, counter);
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  const auto [seconds, joules] = emulator.cost(kTicks);
  fmt::print(
      "{} cores, {} threads: {:.0f} ticks/s; {:.1f} Hz, {:.1f} synaptic events a spike, {:.1f} "
      "mW\n",
      model.cores.size(), threads, kTicks / best.count(),
      counter.spikes / model.neuronSlots() / seconds,
      emulator.activity().synapticEvents / counter.spikes, 1e3 * joules / seconds);
}

}  // namespace
}  // namespace spk::truenorth

int main(int argc, char** argv) {
  using namespace spk::truenorth;
  const Model model = referenceLoad(argc > 1 ? std::stoul(argv[1]) : 4096);
  if (argc > 2) spk::writeFile(argv[2], [&](llvm::raw_ostream& out) { writeModel(model, out); });
  for (const int threads : {1, 2}) measure(model, threads);
}
