// Feeds a run's spikes and voltages to whichever writers were asked for.
#pragma once

#include <deque>

#include "tools/recording/bookmark.h"
#include "tools/recording/writers.h"

namespace spk {

class Job;
struct RunRequest;

struct RecordingRequest {
  std::vector<std::string> patterns;  ///< With none, every neuron.
  std::filesystem::path spikes;
  std::filesystem::path trace;
  bool textRaster = false;
  bool sketched = false;   ///< Whether writers will be added to draw from.
  bool resumable = false;  ///< Whether a checkpoint goes with it. It then has only spikes.

  bool hasWriter() const { return !spikes.empty() || !trace.empty() || textRaster || sketched; }
  bool wanted() const { return !patterns.empty() || hasWriter(); }
  /// All that decides what is written, but not where.
  std::string describe() const;
};

class Recording : private SpikeListener {
 public:
  /// Adds itself to the listeners of `run`.
  Recording(const RecordingRequest& request, Job& job, RunRequest& run);

  const Subject& subject() const { return subject_; }
  void addSpikeWriter(Writer& writer);
  void addVoltageWriter(Writer& writer, std::vector<NeuronId> neurons);

  /// Saves or restores how far a resumable recording has got.
  void transfer(Archive& archive);

  /// Until this, no file appears.
  void commit();
  void printRaster(llvm::raw_ostream& out) const { out << raster_; }
  /// Of the first run.
  const CostBreakdown& costs() const { return costs_; }

 private:
  void onRun(const Manifest& manifest, const RunKey& key) override;
  void onSpikes(Tick tick, std::span<const NeuronId> neurons) override;
  void onEnd(Tick end) override;
  void afterRun(const Machine& machine) override;
  bool readsEachTick() const override { return followed_.readsEachTick(); }
  void beforeTick(Machine& machine) override { followed_.beforeTick(machine); }
  Writer& keep(std::unique_ptr<Writer> writer) { return *owned_.emplace_back(std::move(writer)); }

  static constexpr uint32_t kUnrecorded = kNoNeuron;

  Job& job_;
  Listeners followed_;
  Subject subject_;
  std::vector<uint32_t> positions_;  ///< Of each neuron among the subject's.
  std::vector<uint32_t> fired_;
  std::deque<OutputFile> files_;
  std::optional<Bookmark> bookmark_;
  std::string raster_;
  llvm::raw_string_ostream rasterStream_{raster_};
  std::vector<std::unique_ptr<Writer>> owned_;
  std::vector<Writer*> writers_;
  std::vector<Writer*> spikeWriters_;
  std::deque<Follower> followers_;
  CostBreakdown costs_;
};

}  // namespace spk
