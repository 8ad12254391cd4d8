#include "targets/cluster/spread_machine.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/ScopeExit.h>

#include <chrono>

#include "targets/cluster/spread_state.h"

namespace spk::cluster {
namespace {

using namespace std::chrono_literals;

/// A window is cut shorter than the lookahead only if that would be slow to answer an interrupt.
constexpr Tick kFirstWindow = 256;
constexpr auto kLongWindow = 100ms;

class SpreadMachine final : public Machine {
 public:
  SpreadMachine(const sim::Tables& tables, const Division& division, Team& team, bool exactAtStops,
                Traffic& traffic)
      : tables_(tables),
        division_(division),
        team_(team),
        traffic_(traffic),
        longestWindow_(exactAtStops ? 1 : division.lookahead),
        window_(std::min(kFirstWindow, longestWindow_)) {}

  void reset(const RunKey& key) override {
    team_.ask([&](int) { return Reset{key}; });
    now_ = workedUntil_ = upcoming_ = 0;
    synapticEvents_ = 0;
    unreported_.clear();
    settled_.reset();
  }

  void inject(std::span<const Spike> spikes) override {
    std::vector<Inject> orders(team_.size());
    for (const auto& [tick, neuron] : spikes)
      orders[division_.rankOf[neuron]].spikes.push_back({tick, division_.localOf[neuron]});
    team_.ask([&](int rank) { return std::move(orders[rank]); });
    upcoming_ = workedUntil_;
  }

  Halt advance(Tick until, SpikeSink& sink) override {
    settled_.reset();
    const auto count =
        llvm::make_scope_exit([this, from = now_] { traffic_.ticks += now_ - from; });
    while (true) {
      if (!report(until, sink)) return Halt::Stopped;
      if (now_ >= until) return Halt::Reached;
      if (upcoming_ >= kNever) return Halt::Silent;
      if (upcoming_ >= until) {
        workedUntil_ = until;
      } else {
        run({upcoming_, upcoming_ + std::min(window_, until - upcoming_)});
      }
    }
  }

  void idleUntil(Tick until) override {
    now_ = workedUntil_ = std::max(now_, until);
    settled_.reset();
  }
  Tick now() const override { return now_; }
  Tick workedUntil() const override { return workedUntil_; }

  bool save(MachineState& state) override {
    state = gather(true);
    return true;
  }

  bool restore(const MachineState& state) override {
    state.check(tables_.neuronCount(), tables_.learning.size());
    std::vector<MachineState> parts = splitState(state, tables_, division_);
    team_.ask([&](int rank) { return Restore{std::move(parts[rank])}; });
    now_ = workedUntil_ = upcoming_ = state.now;
    synapticEvents_ = state.synapticEvents;
    return true;
  }

  void set(TunableId /*tunable*/, double /*value*/) override {
    throw std::logic_error("a tunable was set in a network that is spread over ranks");
  }
  double voltage(NeuronId neuron) override { return settled().voltages[neuron]; }
  double weight(SynapseId synapse) override {
    return settled().learntWeights[tables_.placeOfLearning(synapse)];
  }
  uint64_t synapticEvents() const override { return synapticEvents_; }

 private:
  /// Tells the sink of the ticks that have run, before `until`. Returns false if it asks to stop.
  bool report(Tick until, SpikeSink& sink) {
    while (!unreported_.empty() && unreported_.begin()->first < until) {
      const auto volley = unreported_.extract(unreported_.begin());
      for (const NeuronId neuron : volley.mapped())
        synapticEvents_ += tables_.rowStarts[neuron + 1] - tables_.rowStarts[neuron];
      now_ = volley.key() + 1;
      if (!sink.onSpikes(volley.key(), volley.mapped())) return false;
    }
    now_ = std::max(now_, std::min(workedUntil_, until));
    return true;
  }

  void run(Window window) {
    const auto start = std::chrono::steady_clock::now();
    const std::vector<std::string> replies = team_.ask([&](int) { return window; });
    Tick lastActive = window.first;
    upcoming_ = kNever;
    for (const std::string& reply : replies) {
      Report report;
      unpack(reply, report);
      lastActive = std::max(lastActive, report.now);
      upcoming_ = std::min(upcoming_, report.upcoming);
      for (size_t i = 0; i < report.fired.ticks.size(); ++i)
        llvm::append_range(unreported_[report.fired.ticks[i]], report.fired[i]);
      traffic_.messages += report.messages;
      traffic_.bytes += report.bytes;
      if (&reply == replies.data()) continue;
      team_.own().part().hear(report.fired);
      traffic_.messages += 2;
      traffic_.bytes += 1 + sizeof window + reply.size();
    }
    ++traffic_.exchanges;
    workedUntil_ = upcoming_ >= kNever ? lastActive : window.end;
    // The sink must hear from a long stretch without spikes too.
    if (unreported_.empty() && workedUntil_ > now_) unreported_[workedUntil_ - 1];

    const bool wasLong = std::chrono::steady_clock::now() - start > kLongWindow;
    window_ =
        std::min(wasLong ? std::max(window_ / 2, kFirstWindow) : 2 * std::min(window_, kNever / 2),
                 longestWindow_);
  }

  MachineState gather(bool withFlight) {
    if (now_ != workedUntil_) throw std::logic_error("the ranks have run past the tick asked for");
    std::vector<std::string> replies = team_.ask([&](int) { return Save{now_, withFlight}; });
    std::vector<MachineState> parts(replies.size());
    for (size_t rank = 0; rank < parts.size(); ++rank)
      unpack(std::exchange(replies[rank], {}), parts[rank]);
    MachineState state = mergeStates(std::move(parts), tables_, division_);
    state.synapticEvents = synapticEvents_;
    return state;
  }

  const MachineState& settled() { return settled_ ? *settled_ : settled_.emplace(gather(false)); }

  const sim::Tables& tables_;
  const Division& division_;
  Team& team_;
  Traffic& traffic_;
  Tick longestWindow_;
  Tick window_;

  Tick now_ = 0;
  Tick workedUntil_ = 0;
  Tick upcoming_ = 0;                                 ///< The first tick that any rank may need.
  std::map<Tick, std::vector<NeuronId>> unreported_;  ///< From `now_` to before `workedUntil_`.
  uint64_t synapticEvents_ = 0;
  std::optional<MachineState> settled_;  ///< At `now_`, without what is in flight.
};

}  // namespace

std::unique_ptr<Machine> spreadMachine(const sim::Tables& tables, const Division& division,
                                       Team& team, bool exactAtStops, Traffic& traffic) {
  return std::make_unique<SpreadMachine>(tables, division, team, exactAtStops, traffic);
}

}  // namespace spk::cluster
