// One machine at work: its inputs, its recording, and the rules that end a run.
#pragma once

#include <map>

#include "runtime/session/listener.h"
#include "runtime/session/readings.h"
#include "runtime/session/target.h"

namespace spk {

struct RunStats {
  uint64_t neurons = 0;
  uint64_t synapses = 0;
  int64_t steps = 0;
  uint64_t spikes = 0;
  uint64_t synapticEvents = 0;
  double seconds = 0;
  std::optional<ChipCost> chip;

  RunStats& operator+=(const RunStats& other);
  /// The work done since an earlier point of the same run.
  RunStats since(const RunStats& earlier) const;
};

/// New spikes for some of the manifest's inputs, by their position there.
using InputTrains = std::map<size_t, std::vector<Spike>>;

class Session : private SpikeSink {
 public:
  Session(const Image& image, int threads, Console& console);

  void start(const RunKey& key, const InputTrains& replacements);
  /// Adds input spikes, whose ticks count from now.
  void feed(std::vector<Spike> spikes);
  void set(TunableId tunable, double value) { machine_->set(tunable, value); }

  /// Runs to the end: `limit`, a stop neuron, complete outputs, silence or an interrupt. Throws if
  /// the network drives itself and nothing would end it.
  void finish(std::optional<Tick> limit);
  /// Runs to `limit` whether or not anything happens, unless one of the stop neurons or of `until`
  /// fires first. Without a limit, silence ends it too.
  void resume(std::optional<Tick> limit, std::span<const NeuronId> until);

  std::vector<Reading> read();
  /// Since `start`.
  RunStats stats() const;
  Tick now() const { return machine_->now(); }

  void listen(SpikeListener* listener) { listener_ = listener; }
  void showProgress(bool shown) { showsProgress_ = shown; }

 private:
  bool onSpikes(Tick tick, std::span<const NeuronId> neurons) override;
  void advance(std::optional<Tick> limit, bool hasOtherEnd);
  void inject(std::vector<Spike> spikes);
  [[noreturn]] void refuseEndless(NeuronId example, std::string_view evidence) const;

  const Manifest& manifest_;
  Console& console_;
  std::unique_ptr<Machine> machine_;
  Recorder recorder_;
  SpikeListener* listener_ = nullptr;
  bool showsProgress_ = true;
  RunStats size_;

  RunStats stats_;
  Horizon horizon_;
  Tick lastInput_ = 0;
  // Of the present call to `advance`:
  Tick limit_ = kNever;
  Tick until_ = kNever;
  bool endsWhenComplete_ = false;
  bool stopped_ = false;
  uint64_t spikesLeft_ = 0;
  uint64_t workSinceProgress_ = 0;
};

}  // namespace spk
