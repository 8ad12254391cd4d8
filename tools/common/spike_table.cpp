#include "tools/common/spike_table.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <numeric>

namespace spk {
namespace {

std::vector<uint32_t> ranksOf(const Origins& origins) {
  std::vector<uint32_t> order(origins.neuronCount());
  std::iota(order.begin(), order.end(), 0);
  for (const Group& group : origins.groups) {
    if (group.labels.empty() || !group.positions.empty()) continue;
    std::ranges::sort(
        std::span(order).subspan(group.first, group.count), {},
        [&](uint32_t neuron) -> const std::string& { return group.labels[neuron - group.first]; });
  }
  std::vector<uint32_t> ranks(order.size());
  for (uint32_t rank = 0; rank < order.size(); ++rank) ranks[order[rank]] = rank;
  return ranks;
}

}  // namespace

std::string csvCell(std::string_view text) {
  double number = 0;
  const bool isFormula =
      text.find_first_of("=+-@\t\r") == 0 && !llvm::to_float(llvm::StringRef(text), number);
  std::string cell = isFormula ? "'" : "";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell.find_first_of(",\"\r\n") == std::string::npos ? cell : '"' + cell + '"';
}

SpikeTable::SpikeTable(llvm::raw_ostream& out, bool hasRunColumn)
    : out_(out), hasRunColumn_(hasRunColumn) {
  out_ << (hasRunColumn_ ? "run," : "") << "time,neuron\n";
}

void SpikeTable::onRun(const Manifest& manifest, Machine& /*machine*/) {
  ++run_;
  manifest_ = &manifest;
  if (run_ % manifest.runs != 0) return;
  cells_.assign(manifest.origins.neuronCount(), {});
  ranks_ = ranksOf(manifest.origins);
}

void SpikeTable::onSpikes(Tick tick, std::span<const NeuronId> neurons) {
  const Tick grid = manifest_->ticksPerStep;
  const std::string time =
      tick % grid == 0 ? std::to_string(tick / grid)
                       : fmt::format("{}", static_cast<double>(tick) / static_cast<double>(grid));
  const std::string start = hasRunColumn_ ? fmt::format("{},{},", run_, time) : time + ",";
  sorted_.assign(neurons.begin(), neurons.end());
  std::ranges::sort(sorted_, {}, [&](NeuronId neuron) { return ranks_[neuron]; });
  for (const NeuronId neuron : sorted_) out_ << start << cellOf(neuron);
}

const std::string& SpikeTable::cellOf(NeuronId neuron) {
  std::string& cell = cells_[neuron];
  if (cell.empty()) cell = csvCell(manifest_->origins.nameOf(neuron)) + '\n';
  return cell;
}

}  // namespace spk
