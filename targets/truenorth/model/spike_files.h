// The spike files of IBM's simulator.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <filesystem>
#include <span>
#include <vector>

#include "targets/mapping/lists.h"
#include "targets/truenorth/model/model.h"

namespace spk::truenorth {

/// Reads input spikes, and sorts them: lines of JSON (.sfti), binary (.sfri), or a table.
std::vector<Stimulus> readStimulus(const std::filesystem::path& path, const Model& model);

/// Writes an .sfti file.
void writeStimulus(std::span<const Stimulus> spikes, llvm::raw_ostream& out);

enum class SpikeFormat { Sfto, Csv };

/// Writes the spikes that reach output pins, one to a line.
class OutputWriter {
 public:
  OutputWriter(const Model& model, SpikeFormat format, llvm::raw_ostream& out);
  /// Returns how many of the neurons are outputs.
  size_t write(Tick tick, std::span<const NeuronId> neurons);

 private:
  std::string_view opening_;
  /// For each neuron, what follows the tick on its line. Empty unless it is an output.
  mapping::Lists<char> endings_;
  llvm::raw_ostream& out_;
};

}  // namespace spk::truenorth
