#include "targets/truenorth/run_model.h"

#include <chrono>
#include <fstream>

#include "targets/truenorth/emulator/emulator.h"
#include "targets/truenorth/model/model_file.h"

namespace spk::truenorth {
namespace {

using Clock = std::chrono::steady_clock;

/// The count of cores comes first in a model file, after any comments.
constexpr size_t kOpeningBytes = 16'384;

double secondsBetween(Clock::time_point start, Clock::time_point end) {
  return std::chrono::duration<double>(end - start).count();
}

class OutputSink final : public SpikeSink {
 public:
  OutputSink(const Model& model, const ModelRun& run, llvm::raw_ostream& out, Console& console,
             ModelRunStats& stats)
      : model_(model),
        writer_(model, run.format, out),
        ticks_(run.ticks),
        console_(console),
        stats_(stats) {
    for (size_t id = 0; id < model.neuronSlots(); ++id)
      isOutput_.push_back(model[NeuronId(id)].isOutput());
  }

  bool onSpikes(Tick tick, std::span<const NeuronId> neurons) override {
    for (const NeuronId neuron : neurons) {
      if (neuron >= model_.neuronSlots()) continue;
      ++stats_.spikes;
      if (!isOutput_[neuron]) continue;
      ++stats_.outputSpikes;
      writer_.write(tick, neuron);
    }
    console_.throwIfInterrupted();
    console_.progress("running", tick, ticks_);
    return true;
  }

 private:
  const Model& model_;
  std::vector<bool> isOutput_;
  OutputWriter writer_;
  Tick ticks_;
  Console& console_;
  ModelRunStats& stats_;
};

}  // namespace

bool isModelFile(const std::filesystem::path& path) {
  std::string opening(kOpeningBytes, '\0');
  std::ifstream(path).read(opening.data(), std::ssize(opening));
  std::erase(opening, '\0');  // So that UTF-16 reads alike.
  return llvm::StringRef(opening).contains("\"coreCount\"");
}

ModelRunStats runModel(const ModelRun& run, llvm::raw_ostream& out, Console& console) {
  const auto start = Clock::now();
  const Chip chip = Chip::load(run.chip);
  const Model model = readModel(run.model);
  Emulator emulator(model, chip, chip.sitesInOrder(model.cores.size()), {.threads = run.threads});
  emulator.reset({.seed = run.seed});
  if (run.stimulus) emulator.inject(readStimulus(*run.stimulus, model));

  ModelRunStats stats{model.cores.size(), model.neuronCount(), model.synapseCount()};
  OutputSink sink(model, run, out, console, stats);
  const auto built = Clock::now();
  emulator.advance(run.ticks, sink);
  stats.synapticEvents = emulator.activity().synapticEvents;
  stats.cost = emulator.cost(run.ticks);
  stats.buildSeconds = secondsBetween(start, built);
  stats.runSeconds = secondsBetween(built, Clock::now());
  return stats;
}

}  // namespace spk::truenorth
