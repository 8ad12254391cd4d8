#include "runtime/session/lags.h"

#include <algorithm>
#include <deque>

namespace spk {
namespace {

/// Of each neuron. Empty if all are 0.
std::vector<uint32_t> lagsIn(const Origins& origins) {
  std::vector<uint32_t> lags;
  if (std::ranges::none_of(origins.groups, &Group::lag)) return lags;
  for (const Group& group : origins.groups) lags.insert(lags.end(), group.count, group.lag);
  return lags;
}

class AlignedMachine final : public Machine, private SpikeSink {
 public:
  AlignedMachine(std::unique_ptr<Machine> inner, std::vector<uint32_t> lags)
      : inner_(std::move(inner)),
        lags_(std::move(lags)),
        longest_(std::ranges::max(lags_)),
        waiting_(longest_ + 1) {}

  void reset(const RunKey& key) override {
    inner_->reset(key);
    now_ = 0;
    for (std::deque<Spike>& spikes : waiting_) spikes.clear();
  }

  void inject(std::span<const Spike> spikes) override {
    if (!spikes.empty() && spikes.front().tick < inner_->now()) {
      throw Error(Fault::Run,
                  "this network is pipelined, and has already taken step {} of its input",
                  spikes.front().tick)
          .help("give all of the input before the run");
    }
    inner_->inject(spikes);
  }

  Halt advance(Tick until, SpikeSink& sink) override {
    sink_ = &sink;
    if (!release(std::min(until, inner_->now() - longest_))) return Halt::Stopped;
    if (now_ >= until) return Halt::Reached;
    const Halt halt = inner_->advance(ahead(until), *this);
    if (halt == Halt::Stopped) return halt;
    if (halt == Halt::Silent && latestWaiting() < until) {
      return release(std::max(latestWaiting() + 1, inner_->now() - longest_)) ? halt
                                                                              : Halt::Stopped;
    }
    return release(until) ? Halt::Reached : Halt::Stopped;
  }

  void idleUntil(Tick until) override {
    inner_->idleUntil(std::max(ahead(until), inner_->now()));
    now_ = until;
  }
  Tick now() const override { return now_; }

  void set(TunableId tunable, double value) override { inner_->set(tunable, value); }
  double voltage(NeuronId neuron) override { return inner_->voltage(neuron); }
  double weight(SynapseId synapse) override { return inner_->weight(synapse); }
  uint64_t synapticEvents() const override { return inner_->synapticEvents(); }
  std::optional<ChipCost> cost() const override { return inner_->cost(); }
  CostBreakdown costBreakdown() const override { return inner_->costBreakdown(); }

 private:
  Tick ahead(Tick tick) const { return std::min(tick + longest_, kNever); }

  bool onSpikes(Tick tick, std::span<const NeuronId> neurons) override {
    for (const NeuronId neuron : neurons) {
      const Tick reported = tick - lags_[neuron];
      if (reported >= now_) waiting_[lags_[neuron]].push_back({reported, neuron});
    }
    const Tick whole = tick - longest_;
    if (whole < now_) return true;
    return release(whole) && report(whole);
  }

  /// Reports each tick before `end` that has spikes. Returns false if the sink asks to stop.
  bool release(Tick end) {
    while (now_ < end) {
      const Tick tick = earliestWaiting();
      if (tick >= end) break;
      if (!report(tick)) return false;
    }
    now_ = std::max(now_, end);
    return true;
  }

  bool report(Tick tick) {
    fired_.clear();
    for (std::deque<Spike>& spikes : waiting_) {
      for (; !spikes.empty() && spikes.front().tick == tick; spikes.pop_front())
        fired_.push_back(spikes.front().neuron);
    }
    now_ = tick + 1;
    return sink_->onSpikes(tick, fired_);
  }

  Tick earliestWaiting() const {
    Tick tick = kNever;
    for (const std::deque<Spike>& spikes : waiting_) {
      if (!spikes.empty()) tick = std::min(tick, spikes.front().tick);
    }
    return tick;
  }

  Tick latestWaiting() const {
    Tick tick = -1;
    for (const std::deque<Spike>& spikes : waiting_) {
      if (!spikes.empty()) tick = std::max(tick, spikes.back().tick);
    }
    return tick;
  }

  std::unique_ptr<Machine> inner_;
  std::vector<uint32_t> lags_;
  Tick longest_;
  /// For each lag, the spikes from `now_` on, at their reported ticks.
  std::vector<std::deque<Spike>> waiting_;
  std::vector<NeuronId> fired_;
  SpikeSink* sink_ = nullptr;
  Tick now_ = 0;
};

}  // namespace

std::unique_ptr<Machine> withoutLags(std::unique_ptr<Machine> machine, const Origins& origins) {
  std::vector<uint32_t> lags = lagsIn(origins);
  if (lags.empty()) return machine;
  return std::make_unique<AlignedMachine>(std::move(machine), std::move(lags));
}

void removeLags(Program& program) {
  const std::vector<uint32_t> lags = lagsIn(program.manifest.origins);
  if (lags.empty()) return;
  for (Synapse& synapse : program.network.synapses)
    synapse.delay += Tick{lags[synapse.pre]} - lags[synapse.post];
  for (Group& group : program.manifest.origins.groups) group.lag = 0;
}

}  // namespace spk
