// Feeds a run's spikes and voltages to whichever writers were asked for.
#pragma once

#include <deque>

#include "tools/recording/writers.h"

namespace spk {

class Job;
struct RunRequest;

struct RecordingRequest {
  std::vector<std::string> patterns;  ///< With none, every neuron.
  std::filesystem::path spikes;
  std::filesystem::path trace;
  bool textRaster = false;

  bool wanted() const {
    return !patterns.empty() || !spikes.empty() || !trace.empty() || textRaster;
  }
};

class Recording : private SpikeListener {
 public:
  /// Adds itself to the listeners of `run`.
  Recording(const RecordingRequest& request, Job& job, RunRequest& run);

  /// Until this, no file appears.
  void commit();
  void printRaster(llvm::raw_ostream& out) const { out << raster_; }

 private:
  void onRun(const Manifest& manifest, const RunKey& key) override;
  void onSpikes(Tick tick, std::span<const NeuronId> neurons) override;
  void onEnd(Tick end) override;

  static constexpr uint32_t kUnrecorded = kNoNeuron;

  Subject subject_;
  std::vector<uint32_t> positions_;  ///< Of each neuron among the subject's.
  std::vector<uint32_t> fired_;
  std::deque<OutputFile> files_;
  std::string raster_;
  llvm::raw_string_ostream rasterStream_{raster_};
  std::vector<std::unique_ptr<Writer>> spikeWriters_;
  std::unique_ptr<Writer> traceWriter_;
  std::optional<Follower> follower_;
};

}  // namespace spk
