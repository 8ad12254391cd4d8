#include <fmt/compile.h>
#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "compiler/debug/patterns.h"
#include "tools/recording/tables.h"
#include "tools/recording/writers.h"

namespace spk {
namespace {

double stepOf(Tick tick, const Subject& subject) {
  return static_cast<double>(tick) / static_cast<double>(subject.ticksPerStep);
}

std::string rowStart(int64_t run, Tick tick, const Subject& subject) {
  return (subject.severalRuns ? fmt::format("{},", run) : "") +
         stepText(tick, subject.ticksPerStep);
}

std::vector<uint32_t> ranksByName(const Subject& subject) {
  std::vector<std::pair<std::string, uint32_t>> named;
  named.reserve(subject.neurons.size());
  for (const NeuronId neuron : subject.neurons)
    named.emplace_back(subject.origins.nameOf(neuron), named.size());
  std::ranges::sort(named);
  std::vector<uint32_t> ranks(named.size());
  for (uint32_t rank = 0; rank < ranks.size(); ++rank) ranks[named[rank].second] = rank;
  return ranks;
}

/// Within a step, rows follow the source's order; imported neurons, that of their names.
class CsvSpikes : public Writer {
 public:
  CsvSpikes(OutputFile& file, const Subject& subject)
      : out_(file.stream()), subject_(subject), cells_(subject.neurons.size()) {
    out_ << (subject.severalRuns ? "run," : "") << "time,neuron\n";
    if (!llvm::all_of(subject.origins.groups, [](auto& group) { return group.labels.empty(); }))
      ranks_ = ranksByName(subject);
  }

  void spikes(Tick tick, std::span<const uint32_t> positions) override {
    if (!ranks_.empty()) {
      byName_.assign(positions.begin(), positions.end());
      std::ranges::sort(byName_, {}, [&](uint32_t position) { return ranks_[position]; });
      positions = byName_;
    }
    const std::string start = rowStart(run_, tick, subject_);
    for (const uint32_t position : positions) {
      std::string& cell = cells_[position];
      if (cell.empty())
        cell = fmt::format(",{}\n", csvCell(subject_.origins.nameOf(subject_.neurons[position])));
      out_ << start << cell;
    }
  }

 private:
  llvm::raw_ostream& out_;
  const Subject& subject_;
  std::vector<uint32_t> ranks_;
  std::vector<uint32_t> byName_;
  std::vector<std::string> cells_;  ///< Each is made when its neuron first fires.
};

class NpySpikes : public Writer {
 public:
  NpySpikes(OutputFile& file, const Subject& subject)
      : subject_(subject),
        table_(file, subject.ticksPerStep == 1 ? NpyWriter::Type::Integer : NpyWriter::Type::Real,
               {subject.severalRuns ? 3 : 2}) {}

  void spikes(Tick tick, std::span<const uint32_t> positions) override {
    const auto add = [&](int64_t whole) {
      subject_.ticksPerStep == 1 ? table_.add(whole) : table_.add(static_cast<double>(whole));
    };
    for (const uint32_t position : positions) {
      if (subject_.severalRuns) add(run_);
      subject_.ticksPerStep == 1 ? table_.add(tick) : table_.add(stepOf(tick, subject_));
      add(position);
    }
  }
  void finish() override { table_.finish(); }
  void transfer(Archive& archive) override { archive(run_, table_.elements()); }

 private:
  const Subject& subject_;
  NpyWriter table_;
};

class CsvVoltages : public Writer {
 public:
  CsvVoltages(OutputFile& file, const Subject& subject) : file_(file), subject_(subject) {
    file_.stream() << (subject.severalRuns ? "run," : "") << "time";
    for (const NeuronId neuron : subject.neurons)
      file_.stream() << ',' << csvCell(subject.origins.nameOf(neuron));
    file_.stream() << '\n';
  }

  void states(Tick first, Tick end, std::span<const NeuronState> states) override {
    cells_.clear();
    for (const NeuronState& state : states)
      fmt::format_to(std::back_inserter(cells_), FMT_COMPILE(",{}"), state.potential);
    for (Tick tick = first; tick < end; ++tick) {
      file_.stream() << rowStart(run_, tick, subject_)
                     << std::string_view(cells_.data(), cells_.size()) << '\n';
      file_.check();
    }
  }

 private:
  OutputFile& file_;
  const Subject& subject_;
  fmt::memory_buffer cells_;
};

class NpyVoltages : public Writer {
 public:
  NpyVoltages(OutputFile& file, const Subject& subject)
      : file_(file),
        subject_(subject),
        table_(file, NpyWriter::Type::Real,
               {std::ssize(subject.neurons) + (subject.severalRuns ? 2 : 1)}) {}

  void states(Tick first, Tick end, std::span<const NeuronState> states) override {
    for (Tick tick = first; tick < end; ++tick) {
      if (subject_.severalRuns) table_.add(static_cast<double>(run_));
      table_.add(stepOf(tick, subject_));
      for (const NeuronState& state : states) table_.add(state.potential);
      file_.check();
    }
  }
  void finish() override { table_.finish(); }

 private:
  OutputFile& file_;
  const Subject& subject_;
  NpyWriter table_;
};

}  // namespace

std::unique_ptr<Writer> spikeTable(OutputFile& file, const Subject& subject, bool npy) {
  if (npy) return std::make_unique<NpySpikes>(file, subject);
  return std::make_unique<CsvSpikes>(file, subject);
}

std::unique_ptr<Writer> voltageTable(OutputFile& file, const Subject& subject, bool npy) {
  if (npy) return std::make_unique<NpyVoltages>(file, subject);
  return std::make_unique<CsvVoltages>(file, subject);
}

}  // namespace spk
