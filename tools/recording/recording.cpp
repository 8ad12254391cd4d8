#include "tools/recording/recording.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/debug/patterns.h"
#include "tools/common/job.h"

namespace spk {

std::string RecordingRequest::describe() const {
  const char* form = spikes.empty()                 ? "none"
                     : hasExtension(spikes, ".vcd") ? "vcd"
                     : hasExtension(spikes, ".npy") ? "npy"
                                                    : "csv";
  return fmt::format("{} {} {}", form, textRaster ? "raster" : "none", fmt::join(patterns, " "));
}

Recording::Recording(const RecordingRequest& request, Job& job, RunRequest& run) : job_(job) {
  if (!request.wanted()) return;
  const Manifest& manifest = job.image().manifest();
  subject_ = {manifest.origins, manifest.ticksPerStep,
              neuronsMatching(manifest.origins, request.patterns), run.runs || manifest.runs > 1};
  positions_.assign(manifest.origins.neuronCount(), kUnrecorded);
  for (uint32_t id = 0; id < positions_.size() && request.patterns.empty(); ++id)
    subject_.neurons.push_back(NeuronId{id});
  for (uint32_t position = 0; position < subject_.neurons.size(); ++position)
    positions_[subject_.neurons[position]] = position;

  if (const auto& path = request.spikes; !path.empty()) {
    using enum OutputFile::Draft;
    OutputFile& file = files_.emplace_back(path, request.resumable ? Durable : Private);
    addSpikeWriter(keep(hasExtension(path, ".vcd")
                            ? waveforms(file, subject_, false)
                            : spikeTable(file, subject_, hasExtension(path, ".npy"))));
    if (request.resumable) bookmark_.emplace(file);
  }
  if (const auto& path = request.trace; !path.empty()) {
    OutputFile& file = files_.emplace_back(path);
    addVoltageWriter(
        keep(hasExtension(path, ".vcd") ? waveforms(file, subject_, true)
                                        : voltageTable(file, subject_, hasExtension(path, ".npy"))),
        subject_.neurons);
  }
  if (request.textRaster || !request.hasWriter())
    addSpikeWriter(keep(textRaster(rasterStream_, subject_)));
  run.listeners.add(*this);
}

void Recording::addSpikeWriter(Writer& writer) {
  writers_.push_back(&writer);
  spikeWriters_.push_back(&writer);
}

void Recording::addVoltageWriter(Writer& writer, std::vector<NeuronId> neurons) {
  writers_.push_back(&writer);
  const auto pass = [&writer](Tick first, Tick end, std::span<const NeuronState> states) {
    writer.states(first, end, states);
    return writer.wantsMore();
  };
  followed_.add(followers_.emplace_back(job_.source().network, std::move(neurons), pass));
}

void Recording::onRun(const Manifest& manifest, const RunKey& key) {
  if (manifest.origins.neuronCount() != positions_.size()) {
    throw Error(Fault::Run,
                "the network differs from run to run, so one recording cannot hold them");
  }
  for (Writer* writer : writers_) writer->beginRun();
  followed_.onRun(manifest, key);
}

void Recording::onSpikes(Tick tick, std::span<const NeuronId> neurons) {
  followed_.onSpikes(tick, neurons);
  fired_.clear();
  for (const NeuronId neuron : neurons) {
    if (positions_[neuron] != kUnrecorded) fired_.push_back(positions_[neuron]);
  }
  if (fired_.empty()) return;
  if (!std::ranges::is_sorted(fired_)) std::ranges::sort(fired_);
  for (Writer* writer : spikeWriters_) writer->spikes(tick, fired_);
  for (const OutputFile& file : files_) file.check();
}

void Recording::onEnd(Tick end) {
  followed_.onEnd(end);
  for (Writer* writer : writers_) writer->endRun(end);
}

void Recording::afterRun(const Machine& machine) {
  if (costs_.cores.empty()) costs_ = machine.costBreakdown();
}

void Recording::transfer(Archive& archive) {
  for (Writer* writer : writers_) writer->transfer(archive);
  if (bookmark_) bookmark_->transfer(archive);
}

void Recording::commit() {
  for (Writer* writer : writers_) writer->finish();
  for (OutputFile& file : files_) file.commit();
}

}  // namespace spk
