#include "targets/truenorth/run_model.h"

#include <algorithm>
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
      : slots_(model.neuronSlots()),
        writer_(model, run.format, out),
        ticks_(run.ticks),
        console_(console),
        stats_(stats) {}

  bool onSpikes(Tick tick, std::span<const NeuronId> neurons) override {
    fired_.clear();
    std::ranges::copy_if(neurons, std::back_inserter(fired_),
                         [&](NeuronId id) { return id < slots_; });
    stats_.spikes += fired_.size();
    stats_.outputSpikes += writer_.write(tick, fired_);
    console_.throwIfInterrupted();
    console_.progress("running", tick, ticks_);
    return true;
  }

 private:
  size_t slots_;
  std::vector<NeuronId> fired_;  ///< Without the host's spikes.
  OutputWriter writer_;
  Tick ticks_;
  Console& console_;
  ModelRunStats& stats_;
};

}  // namespace

bool isModelFile(const std::filesystem::path& path) {
  std::string opening(kOpeningBytes, '\0');
  std::ifstream(path).read(opening.data(), std::ssize(opening));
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
