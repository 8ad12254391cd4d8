// One machine at work: its inputs, its recording, and the rules that end a run.
#pragma once

#include <chrono>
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

/// All but `seconds`, which is this process's own.
void transfer(Archive& archive, RunStats& stats);

/// Why `Session::proceed` returned.
enum class Ending : uint8_t {
  Paused,       ///< It is time for a checkpoint.
  Interrupted,  ///< The console asked for it.
  AtLimit,      ///< The limit, or silence: with a later limit, the run would go on.
  ForGood,      ///< A stop neuron fired, or the outputs are complete.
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

  // `finish` in parts: `proceed` while it pauses, and then `conclude`.
  Ending proceed(std::optional<Tick> limit);
  void conclude();
  void pauseEvery(std::chrono::duration<double> interval) { interval_ = interval; }

  /// Comes after a `proceed` that did not end for good. What was fed or set is not saved.
  std::string save();
  /// In place of `start`. The listener is not told of the run again.
  void restore(const RunKey& key, const InputTrains& replacements, std::string_view saved,
               std::optional<Tick> limit);

  std::vector<Reading> read();
  /// Since `start`.
  RunStats stats() const;
  Tick now() const { return machine_->now(); }

  void listen(SpikeListener* listener) { listener_ = listener; }
  void showProgress(bool shown) { showsProgress_ = shown; }

 private:
  using Clock = std::chrono::steady_clock;

  bool onSpikes(Tick tick, std::span<const NeuronId> neurons) override;
  void advance(std::optional<Tick> limit, bool hasOtherEnd);
  bool pauses() const { return pauseIsDue_ || console_.interrupted(); }
  void reset(const RunKey& key);
  void injectInputs(const RunKey& key, const InputTrains& replacements);
  void runAgainUntil(Tick tick, uint64_t spikes);
  void inject(std::vector<Spike> spikes);
  [[noreturn]] void refuseEndless(NeuronId example, std::string_view evidence) const;

  const Manifest& manifest_;
  Console& console_;
  std::unique_ptr<Machine> machine_;
  Recorder recorder_;
  SpikeListener* listener_ = nullptr;
  bool showsProgress_ = true;
  RunStats size_;
  std::optional<std::chrono::duration<double>> interval_;

  RunStats stats_;
  Horizon horizon_;
  Tick lastInput_ = 0;
  uint64_t lateSpikes_ = 0;  ///< Since the last input.
  // Of the present call to `advance`:
  Tick limit_ = kNever;
  Tick until_ = kNever;
  bool endsWhenComplete_ = false;
  bool stopped_ = false;
  bool pauseIsDue_ = false;
  Clock::time_point began_;
  uint64_t spikeAllowance_ = 0;
  uint64_t workSinceProgress_ = 0;
};

}  // namespace spk
