// `--spikes`: a CSV row for each spike, written as the run goes.
#pragma once

#include "runtime/session/session.h"

namespace spk {

class SpikeTable : public SpikeListener {
 public:
  SpikeTable(llvm::raw_ostream& out, bool hasRunColumn);

  void onRun(const Manifest& manifest, Machine& machine) override;
  void onSpikes(Tick tick, std::span<const NeuronId> neurons) override;

 private:
  const std::string& cellOf(NeuronId neuron);

  llvm::raw_ostream& out_;
  bool hasRunColumn_;
  const Manifest* manifest_ = nullptr;
  int64_t run_ = -1;
  std::vector<std::string> cells_;  ///< Each is made when its neuron first fires.
  std::vector<uint32_t> ranks_;     ///< Within a step: a source's order, or imported names' own.
  std::vector<NeuronId> sorted_;
};

/// One CSV cell. Text that a spreadsheet would run as a formula gets a leading apostrophe.
std::string csvCell(std::string_view text);

}  // namespace spk
