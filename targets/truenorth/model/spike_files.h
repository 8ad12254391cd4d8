// The spike files of IBM's simulator.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <filesystem>
#include <span>
#include <vector>

#include "targets/truenorth/model/model.h"

namespace spk::truenorth {

/// Reads input spikes, and sorts them: lines of JSON (.sfti), binary (.sfri), or a table.
std::vector<Stimulus> readStimulus(const std::filesystem::path& path, const Model& model);

/// Writes an .sfti file.
void writeStimulus(std::span<const Stimulus> spikes, llvm::raw_ostream& out);

enum class SpikeFormat { Sfto, Csv };

/// Writes output spikes, one to a line.
class OutputWriter {
 public:
  OutputWriter(const Model& model, SpikeFormat format, llvm::raw_ostream& out);
  void write(Tick tick, NeuronId neuron);

 private:
  const Model& model_;
  SpikeFormat format_;
  llvm::raw_ostream& out_;
};

}  // namespace spk::truenorth
