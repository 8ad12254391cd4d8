#include "tools/recording/recording.h"

#include "compiler/debug/patterns.h"
#include "tools/common/job.h"

namespace spk {

Recording::Recording(const RecordingRequest& request, Job& job, RunRequest& run) {
  if (!request.wanted()) return;
  const Manifest& manifest = job.image().manifest();
  subject_ = {manifest.origins, manifest.ticksPerStep,
              neuronsMatching(manifest.origins, request.patterns), run.runs || manifest.runs > 1};
  positions_.assign(manifest.origins.neuronCount(), kUnrecorded);
  for (uint32_t id = 0; id < positions_.size() && request.patterns.empty(); ++id)
    subject_.neurons.push_back(NeuronId{id});
  for (uint32_t position = 0; position < subject_.neurons.size(); ++position)
    positions_[subject_.neurons[position]] = position;

  if (!request.spikes.empty()) {
    OutputFile& file = files_.emplace_back(request.spikes);
    spikeWriters_.push_back(hasExtension(request.spikes, ".vcd")
                                ? waveforms(file, subject_, false)
                                : spikeTable(file, subject_, hasExtension(request.spikes, ".npy")));
  }
  if (!request.trace.empty()) {
    const Network& network = job.source().network;
    OutputFile& file = files_.emplace_back(request.trace);
    traceWriter_ = hasExtension(request.trace, ".vcd")
                       ? waveforms(file, subject_, true)
                       : voltageTable(file, subject_, hasExtension(request.trace, ".npy"));
    run.listeners.add(follower_.emplace(
        network, subject_.neurons, [&](Tick first, Tick end, std::span<const NeuronState> states) {
          traceWriter_->states(first, end, states);
          return true;
        }));
  }
  if (request.textRaster || files_.empty())
    spikeWriters_.push_back(textRaster(rasterStream_, subject_));
  run.listeners.add(*this);
}

void Recording::onRun(const Manifest& manifest, const RunKey& /*key*/) {
  if (manifest.origins.neuronCount() != positions_.size()) {
    throw Error(Fault::Run,
                "the network differs from run to run, so one recording cannot hold them");
  }
  for (const auto& writer : spikeWriters_) writer->beginRun();
  if (traceWriter_) traceWriter_->beginRun();
}

void Recording::onSpikes(Tick tick, std::span<const NeuronId> neurons) {
  fired_.clear();
  for (const NeuronId neuron : neurons) {
    if (positions_[neuron] != kUnrecorded) fired_.push_back(positions_[neuron]);
  }
  if (fired_.empty()) return;
  for (const auto& writer : spikeWriters_) writer->spikes(tick, fired_);
  for (const OutputFile& file : files_) file.check();
}

void Recording::onEnd(Tick end) {
  for (const auto& writer : spikeWriters_) writer->endRun(end);
  if (traceWriter_) traceWriter_->endRun(end);
}

void Recording::commit() {
  for (const auto& writer : spikeWriters_) writer->finish();
  if (traceWriter_) traceWriter_->finish();
  for (OutputFile& file : files_) file.commit();
}

}  // namespace spk
