#include "runtime/session/session.h"

#include <algorithm>
#include <chrono>

#include "runtime/session/lags.h"
#include "runtime/session/machine_state.h"
#include "runtime/support/archive.h"

namespace spk {
namespace {

// A loop of synapses may or may not die out. With nothing else to end the run, a network that
// fires this often after its last input is taken to drive itself.
constexpr uint64_t kSpikeAllowance = 10'000'000;
constexpr uint64_t kSpikeAllowancePerNeuron = 100;
constexpr uint64_t kUnlimited = std::numeric_limits<uint64_t>::max();

constexpr uint64_t kWorkBetweenReports = 1 << 14;

class Stopwatch {
 public:
  explicit Stopwatch(double& total) : total_(total) {}
  ~Stopwatch() { total_ += std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  double& total_;
  Clock::time_point start_ = Clock::now();
};

/// Counts the spikes of a run that has been recorded already.
struct Rerun : SpikeSink {
  Console& console;
  Tick end;
  uint64_t spikes = 0;

  Rerun(Console& shown, Tick until) : console(shown), end(until) {}
  bool onSpikes(Tick tick, std::span<const NeuronId> neurons) override {
    spikes += neurons.size();
    console.throwIfInterrupted();
    console.progress("ticks to the checkpoint", tick, end);
    return true;
  }
};

}  // namespace

static void transfer(Archive& archive, ChipCost& cost) { archive(cost.seconds, cost.joules); }

void transfer(Archive& archive, RunStats& stats) {
  archive(stats.neurons, stats.synapses, stats.steps, stats.spikes, stats.synapticEvents,
          stats.chip);
  requireIntact(stats.steps >= 0 && stats.steps < kNever, "its figures make no sense");
}

RunStats& RunStats::operator+=(const RunStats& other) {
  neurons += other.neurons;
  synapses += other.synapses;
  steps = std::min(steps + other.steps, kNever - 1);
  spikes += other.spikes;
  synapticEvents += other.synapticEvents;
  seconds += other.seconds;
  if (other.chip) {
    const ChipCost before = chip.value_or(ChipCost());
    chip = {before.seconds + other.chip->seconds, before.joules + other.chip->joules};
  }
  return *this;
}

RunStats RunStats::since(const RunStats& earlier) const {
  RunStats work{0,
                0,
                steps - earlier.steps,
                spikes - earlier.spikes,
                synapticEvents - earlier.synapticEvents,
                seconds - earlier.seconds};
  if (chip && earlier.chip)
    work.chip = {chip->seconds - earlier.chip->seconds, chip->joules - earlier.chip->joules};
  return work;
}

Session::Session(const Image& image, int threads, Console& console)
    : manifest_(image.manifest()),
      console_(console),
      machine_(withoutLags(image.boot(threads), manifest_.origins)),
      recorder_(manifest_),
      size_{manifest_.origins.neuronCount(), image.summary().sourceSynapses} {}

void Session::start(const RunKey& key, const InputTrains& replacements) {
  reset(key);
  if (listener_) listener_->onRun(manifest_, key);
  injectInputs(key, replacements);
}

void Session::reset(const RunKey& key) {
  stats_ = size_;
  horizon_ = {};
  lastInput_ = 0;
  lateSpikes_ = 0;
  machine_->reset(key);
  recorder_.clear();
}

void Session::injectInputs(const RunKey& key, const InputTrains& replacements) {
  std::vector<Spike> spikes;
  for (size_t i = 0; i < manifest_.inputs.size(); ++i) {
    const auto& trains = manifest_.inputs[i].trains;
    const auto& train =
        replacements.contains(i) ? replacements.at(i) : trains[key.index % trains.size()];
    spikes.insert(spikes.end(), train.begin(), train.end());
  }
  std::erase_if(spikes, [now = now()](Spike spike) { return spike.tick < now; });
  inject(std::move(spikes));
}

std::string Session::save() {
  std::optional<MachineState> state = MachineState();
  if (!machine_->save(*state)) state.reset();
  Tick tick = now();
  Archive archive;
  archive(tick, stats_.spikes, lateSpikes_, state);
  recorder_.transfer(archive, tick);
  return std::move(archive).written();
}

void Session::restore(const RunKey& key, const InputTrains& replacements, std::string_view saved,
                      std::optional<Tick> limit) {
  reset(key);
  Tick tick = 0;
  std::optional<MachineState> state;
  Archive archive(saved);
  archive(tick, stats_.spikes, lateSpikes_, state);
  requireIntact(tick >= 0 && tick < kNever && (!state || state->now == tick), "its step is wrong");
  recorder_.transfer(archive, tick);
  if (limit && tick > *limit) {
    throw Error(Fault::Data, "the checkpoint is at step {}, which is past the end of this run",
                tick / manifest_.ticksPerStep);
  }
  const bool restored = state && machine_->restore(*state);
  injectInputs(key, replacements);
  if (!restored) runAgainUntil(tick, stats_.spikes);
}

void Session::runAgainUntil(Tick tick, uint64_t spikes) {
  Rerun rerun(console_, tick);
  if (machine_->advance(tick, rerun) == Halt::Silent) machine_->idleUntil(tick);
  requireIntact(rerun.spikes == spikes, "running up to its step gives other spikes");
}

void Session::feed(std::vector<Spike> spikes) {
  for (Spike& spike : spikes) spike.tick = std::min(spike.tick + now(), kNever - 1);
  horizon_.silent = false;
  inject(std::move(spikes));
}

void Session::inject(std::vector<Spike> spikes) {
  if (spikes.empty()) return;
  std::ranges::sort(spikes);
  lastInput_ = std::max(lastInput_, spikes.back().tick);
  machine_->inject(spikes);
}

void Session::finish(std::optional<Tick> limit) {
  lateSpikes_ = 0;
  while (proceed(limit) == Ending::Paused) continue;
  conclude();
}

Ending Session::proceed(std::optional<Tick> limit) {
  endsWhenComplete_ = true;
  const auto isSignal = [](const Probe& probe) { return probe.kind == Probe::Kind::Signal; };
  advance(limit, !manifest_.probes.empty() && std::ranges::all_of(manifest_.probes, isSignal));
  if (stopped_ || now() >= recorder_.completion()) return Ending::ForGood;
  if (horizon_.silent || now() >= limit_) return Ending::AtLimit;
  return console_.interrupted() ? Ending::Interrupted : Ending::Paused;
}

void Session::conclude() {
  if (listener_) {
    listener_->onEnd(now());
    listener_->afterRun(*machine_);
  }

  const auto isVoltage = [](const Probe& probe) { return probe.kind == Probe::Kind::Voltage; };
  if (horizon_.silent && std::ranges::any_of(manifest_.probes, isVoltage)) {
    machine_->idleUntil(horizon_.end);
  }
}

void Session::resume(std::optional<Tick> limit, std::span<const NeuronId> until) {
  endsWhenComplete_ = false;
  lateSpikes_ = 0;
  recorder_.stopAt(until, true);
  advance(limit, !until.empty());
  recorder_.stopAt(until, false);
  if (horizon_.silent) machine_->idleUntil(horizon_.end);
  if (listener_) listener_->onEnd(now());
  stats_.steps = (now() + manifest_.ticksPerStep - 1) / manifest_.ticksPerStep;
}

void Session::advance(std::optional<Tick> limit, bool hasOtherEnd) {
  const bool hasEnd = limit || hasOtherEnd || !manifest_.stopWhen.empty();
  if (!hasEnd && manifest_.selfDriven != kNoNeuron) {
    refuseEndless(manifest_.selfDriven, "fires without any input");
  }
  spikeAllowance_ =
      hasEnd ? kUnlimited : kSpikeAllowance + kSpikeAllowancePerNeuron * size_.neurons;
  limit_ = limit.value_or(kNever);
  stopped_ = pauseIsDue_ = false;
  if (interval_) began_ = Clock::now();
  recorder_.stopAt(manifest_.stopWhen, true);

  const Stopwatch stopwatch(stats_.seconds);
  Halt halt = Halt::Stopped;
  while (halt != Halt::Silent && !stopped_) {
    until_ = endsWhenComplete_ ? std::min(limit_, recorder_.completion()) : limit_;
    if (pauses() && machine_->workedUntil() > now())
      until_ = std::min(until_, machine_->workedUntil());
    if (until_ <= now()) break;
    const bool singly = listener_ && listener_->readsEachTick();
    if (singly) listener_->beforeTick(*machine_);
    halt = machine_->advance(singly ? now() + 1 : until_, *this);
    if (pauses() && now() == machine_->workedUntil()) break;
  }
  horizon_.silent = halt == Halt::Silent;
  horizon_.end = horizon_.silent && limit ? *limit : now();
  stats_.steps = (now() + manifest_.ticksPerStep - 1) / manifest_.ticksPerStep;
}

bool Session::onSpikes(Tick tick, std::span<const NeuronId> neurons) {
  stats_.spikes += neurons.size();
  stopped_ = recorder_.record(tick, neurons);
  if (listener_) {
    listener_->onSpikes(tick, neurons);
    stopped_ |= listener_->satisfied();
  }

  if (tick > lastInput_) {
    lateSpikes_ += neurons.size();
    if (lateSpikes_ > spikeAllowance_ && !neurons.empty())
      refuseEndless(neurons.front(), "still fires, long after the last input");
  }
  workSinceProgress_ += neurons.empty() ? kWorkBetweenReports : neurons.size() + 16;
  if (workSinceProgress_ >= kWorkBetweenReports) {
    workSinceProgress_ = 0;
    pauseIsDue_ = interval_ && Clock::now() - began_ >= *interval_;
    const auto steps = [&](Tick ticks) {
      return static_cast<double>(ticks) / manifest_.ticksPerStep;
    };
    if (showsProgress_)
      console_.progress("steps", steps(tick), until_ == kNever ? 0 : steps(until_));
  }
  // A window whose anchor has just fired may bring the end forward.
  return !stopped_ && !pauses() && !(endsWhenComplete_ && recorder_.completion() < until_);
}

void Session::refuseEndless(NeuronId example, std::string_view evidence) const {
  throw Error(Fault::Run, "the network drives itself, and nothing ends the run: '{}' {}",
              manifest_.origins.nameOf(example), evidence)
      .at(manifest_.origins.locationOf(example))
      .help("add 'stop after N' or 'stop when NEURON', or give --steps N");
}

std::vector<Reading> Session::read() {
  return readProbes(manifest_, recorder_, machine_.get(), horizon_);
}

RunStats Session::stats() const {
  RunStats stats = stats_;
  stats.synapticEvents = machine_->synapticEvents();
  stats.chip = machine_->cost();
  return stats;
}

}  // namespace spk
