#include "compiler/debug/why.h"

#include <algorithm>
#include <deque>
#include <set>

#include "compiler/debug/follower.h"
#include "compiler/debug/patterns.h"

namespace spk {
namespace {

/// A spike that arrives within this many steps may have been meant for this one.
constexpr int64_t kNearSteps = 4;
constexpr size_t kOthersShown = 6;
constexpr size_t kCausesFollowed = 8;

struct Evidence {
  NeuronState state;
  Tick lastFired = -1;
  std::deque<Arrival> earlier;  ///< The latest few since it last fired.
  size_t earlierCount = 0;
  std::vector<Arrival> later;
  std::vector<SynapseId> silent;  ///< Excitatory synapses that brought nothing.
};

class Inquiry {
 public:
  explicit Inquiry(Replay& replay) : replay_(replay), network_(replay.network()) {}

  /// One replay answers all the questions of one depth.
  void gather(Spike question, int depth) {
    for (std::set<Spike> open = {question}; depth > 0 && !open.empty(); --depth) {
      watch(open);
      for (const Spike& answered : std::exchange(open, {})) {
        for (const Spike& cause : causesOf(answered)) {
          if (!evidence_.contains(cause)) open.insert(cause);
        }
      }
    }
  }

  void print(Spike question, int depth, llvm::raw_ostream& out, int indent = 0) {
    const Evidence& evidence = evidence_.at(question);
    const bool isInput = network_.neurons[question.neuron].isInput;
    const bool repeated = !printed_.insert(question).second;
    out.indent(indent) << fmt::format("{} {} at step {}{}  ({})\n", nameOf(question.neuron),
                                      evidence.state.fired ? "fired" : "did not fire",
                                      steps(question.tick),
                                      isInput    ? ", as its input says"
                                      : repeated ? ", as above"
                                                 : "",
                                      replay_.origins().locationOf(question.neuron).brief());
    if (isInput || repeated) return;
    for (const std::string& line : accountOf(question, evidence))
      out.indent(indent + 2) << line << '\n';
    if (depth == 1) return;
    for (const Spike& cause : causesOf(question)) print(cause, depth - 1, out << '\n', indent + 4);
  }

 private:
  std::string nameOf(NeuronId neuron) const { return replay_.origins().nameOf(neuron); }
  std::string steps(Tick ticks) const { return stepText(ticks, replay_.ticksPerStep()); }
  Tick near() const { return kNearSteps * replay_.ticksPerStep(); }
  Tick arrivalOf(const Arrival& arrival) const {
    return arrival.sent + network_.synapses[arrival.synapse].delay;
  }

  void watch(const std::set<Spike>& questions) {
    std::set<NeuronId> unique;
    for (const Spike& question : questions) unique.insert(question.neuron);
    const std::vector<NeuronId> neurons(unique.begin(), unique.end());
    Follower follower(network_, neurons,
                      [&](Tick first, Tick end, std::span<const NeuronState> states) {
                        for (const Spike& question : questions) {
                          const size_t slot =
                              std::ranges::lower_bound(neurons, question.neuron) - neurons.begin();
                          note(evidence_[question], question.tick, first, end, states[slot]);
                        }
                        return true;
                      });
    const Tick latest = questions.rbegin()->tick;
    if (const Tick ran = replay_.runTo(latest + near() + 1, follower); ran <= latest) {
      throw Error(Fault::Value, "step {} never runs: the run has {} steps", steps(latest),
                  steps(ran));
    }
    for (uint32_t id = 0; id < network_.synapses.size(); ++id) {
      const Synapse& synapse = network_.synapses[id];
      if (synapse.weight <= 0 || !unique.contains(synapse.post)) continue;
      for (const Spike& question : questions) noteIfSilent(question, SynapseId{id});
    }
  }

  void note(Evidence& evidence, Tick asked, Tick first, Tick end, const NeuronState& state) const {
    if (first <= asked && asked < end) {
      evidence.state = state;
    } else if (first > asked) {
      if (first <= asked + near()) llvm::append_range(evidence.later, state.arrivals);
    } else if (state.fired) {
      evidence = {.lastFired = first};
    } else {
      evidence.earlierCount += state.arrivals.size();
      llvm::append_range(evidence.earlier, state.arrivals);
      while (evidence.earlier.size() > kOthersShown) evidence.earlier.pop_front();
    }
  }

  void noteIfSilent(Spike question, SynapseId id) {
    if (network_.synapses[id].post != question.neuron) return;
    Evidence& evidence = evidence_[question];
    const auto& arrivals = evidence.state.arrivals;
    if (std::ranges::find(arrivals, id, &Arrival::synapse) == arrivals.end())
      evidence.silent.push_back(id);
  }

  bool remembers(NeuronId id) const {
    return network_.neurons[id].decay < 1 || network_.neurons[id].currentDecay < 1;
  }

  /// The spikes that arrived, or built up the voltage; for an absence, also those that were
  /// missing.
  std::vector<Spike> causesOf(Spike question) const {
    const Evidence& evidence = evidence_.at(question);
    std::vector<Spike> causes;
    const auto add = [&](Tick sent, SynapseId synapse) {
      const Spike cause{sent, network_.synapses[synapse].pre};
      if (sent >= 0 && causes.size() < kCausesFollowed && !llvm::is_contained(causes, cause))
        causes.push_back(cause);
    };
    for (const Arrival& arrival : evidence.state.arrivals) add(arrival.sent, arrival.synapse);
    if (!evidence.state.fired) {
      for (const SynapseId id : evidence.silent)
        add(question.tick - network_.synapses[id].delay, id);
    } else if (remembers(question.neuron)) {
      for (const Arrival& arrival : llvm::reverse(evidence.earlier))
        add(arrival.sent, arrival.synapse);
    }
    return causes;
  }

  std::string wireText(SynapseId id) const {
    return fmt::format("delay {}  ({})", steps(network_.synapses[id].delay),
                       replay_.origins()[network_.locationOf(id)].brief());
  }

  std::string arrivalText(const Arrival& arrival) const {
    return fmt::format("weight {:+} from {}@{}, {}", arrival.weight,
                       nameOf(network_.synapses[arrival.synapse].pre), steps(arrival.sent),
                       wireText(arrival.synapse));
  }

  std::vector<std::string> accountOf(Spike question, const Evidence& evidence) const {
    const Neuron& neuron = network_.neurons[question.neuron];
    const NeuronState& state = evidence.state;
    std::vector<std::string> lines;
    const auto add = [&](std::string_view label, const std::string& text) {
      lines.push_back(fmt::format("{:<16}{}", label, text));
    };

    add("voltage before",
        fmt::format(
            "{}{}", state.before,
            evidence.lastFired < 0 ? "" : "; it last fired at step " + steps(evidence.lastFired)));
    if (remembers(question.neuron)) {
      if (const size_t hidden = evidence.earlierCount - evidence.earlier.size())
        add("  earlier", fmt::format("{} more spikes", hidden));
      for (const Arrival& arrival : evidence.earlier)
        add("  at step " + steps(arrivalOf(arrival)), arrivalText(arrival));
    }
    for (const Arrival& arrival : state.arrivals) add("arrives", arrivalText(arrival));
    if (state.arrivals.empty()) add("arrives", "nothing");
    if (neuron.currentDecay < 1) add("current", fmt::format("{}", state.current));
    if (neuron.bias != 0) add("bias", fmt::format("{:+}", neuron.bias));
    const bool above = state.potential > neuron.threshold;
    add("voltage", fmt::format("{}, {} the threshold {}", state.potential,
                               above ? "above" : "not above", neuron.threshold));
    if (above && neuron.p < 1) {
      const std::optional<double> draw = replay_.drawOf(question);
      add("draw",
          fmt::format("{}, {} p = {}", draw ? fmt::format("{:.6}", *draw) : "the chip's own",
                      state.fired ? "below" : "not below", neuron.p));
    } else if (above != state.fired) {
      add("but", "the chip's voltage differs, as it was approximated");
    }
    if (!state.fired && !above) addMisses(question, evidence, add);
    return lines;
  }

  /// What did not come: the spikes that were a little early or late, and the silent synapses.
  void addMisses(Spike question, const Evidence& evidence, const auto& add) const {
    for (const SynapseId id : llvm::makeArrayRef(evidence.silent).take_front(kOthersShown)) {
      const auto late = std::ranges::find(evidence.later, id, &Arrival::synapse);
      const auto early = std::ranges::find(evidence.earlier.rbegin(), evidence.earlier.rend(), id,
                                           &Arrival::synapse);
      const Tick lateBy = late == evidence.later.end() ? kNever : arrivalOf(*late) - question.tick;
      const Tick earlyBy = early == evidence.earlier.rend() || remembers(question.neuron)
                               ? kNever
                               : question.tick - arrivalOf(*early);
      const Synapse& synapse = network_.synapses[id];
      if (std::min(lateBy, earlyBy) > near()) {
        add("silent", fmt::format("weight {:+} from {}, {}", synapse.weight, nameOf(synapse.pre),
                                  wireText(id)));
      } else {
        add(lateBy < earlyBy ? "late by " + steps(lateBy) : "early by " + steps(earlyBy),
            arrivalText(lateBy < earlyBy ? *late : *early));
      }
    }
    if (evidence.silent.size() > kOthersShown)
      add("silent", fmt::format("{} more synapses", evidence.silent.size() - kOthersShown));
  }

  Replay& replay_;
  const Network& network_;
  std::map<Spike, Evidence> evidence_;
  std::set<Spike> printed_;
};

}  // namespace

void explainSpike(Replay& replay, Spike question, int depth, llvm::raw_ostream& out) {
  Inquiry inquiry(replay);
  inquiry.gather(question, depth);
  inquiry.print(question, depth, out);
}

}  // namespace spk
