#include <algorithm>

#include "compiler/debug/patterns.h"
#include "tools/recording/writers.h"

namespace spk {
namespace {

constexpr size_t kRows = 60;
constexpr Tick kColumns = 80;
constexpr Tick kColumnsPerLabel = 10;

/// The first run. As a run outgrows the width, each column takes twice as many ticks.
class TextRaster : public Writer {
 public:
  TextRaster(llvm::raw_ostream& out, const Subject& subject)
      : out_(out),
        subject_(subject),
        rows_(std::min(kRows, subject.neurons.size()), std::string(kColumns, '.')) {}

  void spikes(Tick tick, std::span<const uint32_t> positions) override {
    if (run_ > 0) return;
    widenTo(tick + 1);
    for (const uint32_t position : positions) {
      if (position < rows_.size()) rows_[position][tick / ticksPerColumn_] = '|';
    }
  }

  void endRun(Tick end) override {
    if (run_ == 0) widenTo(end_ = end);
  }

  void finish() override {
    std::vector<std::string> names;
    size_t width = 4;
    for (size_t i = 0; i < rows_.size(); ++i)
      width =
          std::max(width, names.emplace_back(subject_.origins.nameOf(subject_.neurons[i])).size());
    const Tick columns = (end_ + ticksPerColumn_ - 1) / ticksPerColumn_;
    std::string axis;
    for (Tick column = 0; column < columns; column += kColumnsPerLabel) {
      if (std::ssize(axis) >= column && column > 0) continue;
      axis.resize(column, ' ');
      axis += stepText(column * ticksPerColumn_, subject_.ticksPerStep);
    }
    out_ << fmt::format("{:<{}}  {}\n", "step", width, axis);
    for (size_t i = 0; i < rows_.size(); ++i)
      out_ << fmt::format("{:<{}}  {}\n", names[i], width, rows_[i].substr(0, columns));
    if (ticksPerColumn_ != subject_.ticksPerStep)
      out_ << "A column is " << stepText(ticksPerColumn_, subject_.ticksPerStep) << " steps.\n";
    if (const size_t more = subject_.neurons.size() - rows_.size())
      out_ << more << " more neurons are not shown: choose with --record.\n";
  }

  void transfer(Archive& archive) override {
    archive(run_, ticksPerColumn_, end_);
    for (std::string& row : rows_) {
      archive(row);
      requireIntact(row.size() == kColumns && ticksPerColumn_ > 0 && end_ >= 0 &&
                        end_ / ticksPerColumn_ <= kColumns,
                    "its raster makes no sense");
    }
  }

 private:
  void widenTo(Tick end) {
    for (; (end - 1) / ticksPerColumn_ >= kColumns; ticksPerColumn_ *= 2) {
      for (std::string& row : rows_) {
        for (Tick column = 0; column < kColumns; ++column) {
          row[column] =
              2 * column < kColumns ? std::max(row[2 * column], row[2 * column + 1]) : '.';
        }
      }
    }
  }

  llvm::raw_ostream& out_;
  const Subject& subject_;
  std::vector<std::string> rows_;
  Tick ticksPerColumn_ = 1;
  Tick end_ = 0;
};

}  // namespace

std::unique_ptr<Writer> textRaster(llvm::raw_ostream& out, const Subject& subject) {
  return std::make_unique<TextRaster>(out, subject);
}

}  // namespace spk
