// Keeps what the probes need of a run's spikes, and no more.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "runtime/network/manifest.h"

namespace spk {

class Archive;

void transfer(Archive& archive, Spike& spike);

class Recorder {
 public:
  explicit Recorder(const Manifest& manifest);

  void clear();
  /// Returns whether a neuron marked by `stopAt` fired.
  bool record(Tick tick, std::span<const NeuronId> neurons);
  void stopAt(std::span<const NeuronId> neurons, bool stops);
  /// Saves or restores what was recorded before `now`.
  void transfer(Archive& archive, Tick now);

  /// The tick of a moment, or kNever while its anchor has not fired.
  Tick tickOf(const Moment& moment) const;
  /// One past the last tick of a signal's window, or kNever while that is unknown.
  Tick windowEnd(const Probe& signal) const;
  /// When every probe is complete, or kNever while that is unknown.
  Tick completion() const { return completion_; }

  int64_t count(NeuronId neuron) const { return counts_[neuron] + lateCounts_[neuron]; }
  /// kNever if it has not fired.
  Tick first(NeuronId neuron) const { return first_[neuron]; }
  Tick last(NeuronId neuron) const { return last_[neuron]; }
  /// The spikes of `times` and of signals, in time order.
  const Buffer<Spike>& log() const { return log_; }

  /// For a binned count: each tap's running count as each bin opened. Bins without a spike in the
  /// whole network may be missing at the end.
  struct Bins {
    const Probe* probe;
    int64_t opened = 0;
    Buffer<int64_t> counts;
  };
  const Bins& binsOf(const Probe& probe) const;

  /// Whether a signal's value follows from first spikes alone.
  static bool needsOnlyFirstSpikes(const Probe& signal);

 private:
  enum Role : uint8_t { kLogged = 1, kStops = 2, kAnchors = 4 };

  void prepareFor(const Probe& probe);
  void give(NeuronId neuron, Role role);
  void tally(std::span<const NeuronId> neurons);
  int64_t binsDue(const Probe& probe, Tick tick) const;
  void openBins(Tick tick, std::span<const NeuronId> neurons);
  void updateCompletion();

  const Manifest& manifest_;
  // Each of these is empty unless a probe needs it.
  Buffer<uint8_t> roles_;
  Buffer<int64_t> counts_;
  Buffer<uint8_t> lateCounts_;  ///< Not yet in `counts_`. Bytes stay in the cache.
  Buffer<Tick> first_;
  Buffer<Tick> last_;
  Buffer<Spike> log_;
  std::vector<Bins> bins_;
  std::map<NeuronId, Tick> anchorTicks_;
  Tick completion_ = kNever;
};

}  // namespace spk
