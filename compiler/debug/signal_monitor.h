// Watches every signal between bricks, to decode it and to check that it keeps to its coding.
#pragma once

#include "compiler/passes/lower.h"
#include "runtime/session/session.h"

namespace spk {

class SignalMonitor : public SpikeListener {
 public:
  enum class Mode : uint8_t { Decodes, Checks };

  /// In Mode::Checks, the end of a run throws an Error for the signal that first broke its coding.
  SignalMonitor(const Manifest& manifest, std::vector<InnerSignal> signals, Mode mode);

  void onRun(const Manifest& /*manifest*/, const RunKey& /*key*/) override { recorder_.clear(); }
  void onSpikes(Tick tick, std::span<const NeuronId> neurons) override {
    recorder_.record(tick, neurons);
  }
  void onEnd(Tick end) override;

  /// "add#1.sum = 5  (binary_l max 30, from step 2)" for each signal that the pattern picks.
  std::vector<std::string> describe(std::string_view pattern) const;

 private:
  struct Breach {
    Tick tick;
    int64_t value;  ///< Its position in the signal.
    std::string what;
  };
  struct Seen {
    Tick tick;
    int64_t lane;
    auto operator<=>(const Seen&) const = default;
  };

  std::optional<Breach> firstBreach(const Probe& signal, const Reading& times) const;
  std::optional<Breach> breachIn(const Probe& signal, int64_t value,
                                 const std::vector<Seen>& spikes) const;

  std::vector<std::string> names_;
  Mode mode_;
  Manifest manifest_;  ///< For each signal, its own probe and then one of its spike times.
  Recorder recorder_;
  Tick end_ = 0;
};

}  // namespace spk
