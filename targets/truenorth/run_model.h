// Runs a model that has no spk source, such as one that IBM's tools wrote.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <filesystem>
#include <optional>

#include "runtime/session/machine.h"
#include "runtime/support/console.h"
#include "targets/truenorth/model/spike_files.h"

namespace spk::truenorth {

struct ModelRun {
  std::filesystem::path model;
  std::optional<std::filesystem::path> stimulus;
  Tick ticks = 0;
  SpikeFormat format = SpikeFormat::Sfto;
  std::optional<std::filesystem::path> chip;
  uint64_t seed = 0;
  int threads = 1;
};

struct ModelRunStats {
  uint64_t cores = 0;
  uint64_t neurons = 0;
  uint64_t synapses = 0;
  uint64_t spikes = 0;  ///< Of all neurons.
  uint64_t outputSpikes = 0;
  uint64_t synapticEvents = 0;
  ChipCost cost;
  double buildSeconds = 0;
  double runSeconds = 0;
};

/// Whether the path holds a model file of IBM's simulator, sound or damaged. A quick look only.
bool isModelFile(const std::filesystem::path& path);

/// Writes the spikes that reach output pins, in order of tick, core and neuron.
ModelRunStats runModel(const ModelRun& run, llvm::raw_ostream& out, Console& console);

}  // namespace spk::truenorth
