// Recordings of spikes and voltages. Each is written as the run goes, so memory does not grow.
#pragma once

#include "compiler/debug/follower.h"
#include "runtime/support/archive.h"
#include "runtime/support/files.h"

namespace spk {

/// What a recording is of.
struct Subject {
  Origins origins;
  Tick ticksPerStep;
  std::vector<NeuronId> neurons;  ///< In order.
  bool severalRuns;
};

/// Takes the recorded neurons' spikes or states, in time order. Neurons are given by their
/// positions among the subject's.
class Writer {
 public:
  virtual ~Writer() = default;

  virtual void beginRun() { ++run_; }
  /// The positions rise.
  virtual void spikes(Tick /*tick*/, std::span<const uint32_t> /*positions*/) {}
  /// The states hold from `first` to before `end`.
  virtual void states(Tick /*first*/, Tick /*end*/, std::span<const NeuronState> /*states*/) {}
  virtual void endRun(Tick /*end*/) {}
  virtual void finish() {}
  /// Whether it has a use for more states of this run.
  virtual bool wantsMore() const { return true; }
  /// Saves or restores what a writer of spikes knows, beside what its file holds.
  virtual void transfer(Archive& archive) { archive(run_); }

 protected:
  int64_t run_ = -1;
};

/// Rows of time and neuron, as CSV or .npy.
std::unique_ptr<Writer> spikeTable(OutputFile& file, const Subject& subject, bool npy);
/// A row for each step and a column for each neuron, as CSV or .npy.
std::unique_ptr<Writer> voltageTable(OutputFile& file, const Subject& subject, bool npy);
/// A value change dump, whose scopes follow the bricks.
std::unique_ptr<Writer> waveforms(OutputFile& file, const Subject& subject, bool withVoltages);
/// A line for each neuron and a character for each step, at `finish`.
std::unique_ptr<Writer> textRaster(llvm::raw_ostream& out, const Subject& subject);

}  // namespace spk
