// A run's spikes and voltages in bounded memory, for drawing. As the run grows, each column of a
// sketch takes twice as many ticks. Only the first run is kept.
#pragma once

#include "tools/recording/writers.h"

namespace spk {

class RasterSketch : public Writer {
 public:
  static constexpr size_t kMostSpikes = 200'000;
  static constexpr int64_t kMostRows = 512;
  static constexpr int64_t kColumns = 2048;

  explicit RasterSketch(const Subject& subject);

  void spikes(Tick tick, std::span<const uint32_t> positions) override;
  void endRun(Tick lastTick) override;

  /// The subject's neurons, in stretches of one group each.
  struct Band {
    std::string name;
    size_t first;
    size_t count;
  };
  std::vector<Band> bands() const;
  int64_t columnsInUse() const { return (end + ticksPerColumn - 1) / ticksPerColumn; }
  std::string draw() const;

  const Subject& subject;
  Tick end = 0;
  uint64_t total = 0;
  /// Each spike's tick and position, unless there are too many.
  std::vector<std::pair<Tick, uint32_t>> exact;
  int64_t rows;
  Tick ticksPerColumn = 1;
  std::vector<uint32_t> counts;  ///< A column after another.

 private:
  void widenTo(Tick ticks);
};

class VoltageSketch : public Writer {
 public:
  static constexpr int64_t kColumns = 2048;

  struct Range {
    float low = std::numeric_limits<float>::infinity();
    float high = -low;
  };

  explicit VoltageSketch(size_t neurons) : traces(neurons, std::vector<Range>(kColumns)) {}

  void states(Tick first, Tick end, std::span<const NeuronState> states) override;
  bool wantsMore() const override { return run_ == 0; }

  Tick ticksPerColumn = 1;
  int64_t columnsInUse = 0;
  std::vector<std::vector<Range>> traces;
};

}  // namespace spk
