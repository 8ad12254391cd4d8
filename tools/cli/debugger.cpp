// The debugger's whole state is a step and some breakpoints. Each command replays the run.
#include "tools/cli/debugger.h"

#include <editline/readline.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Process.h>

#include <algorithm>
#include <iostream>

#include "compiler/debug/follower.h"
#include "compiler/debug/patterns.h"
#include "compiler/debug/why.h"

namespace spk {
namespace {

constexpr size_t kNeuronsShown = 24;

struct Breakpoint {
  std::string text;
  std::vector<NeuronId> neurons;
  char relation = 0;  ///< '>' or '<' for a voltage, or 0 for a spike.
  double level = 0;

  bool holds(const NeuronState& state) const {
    return relation == 0     ? state.fired
           : relation == '>' ? state.potential > level
                             : state.potential < level;
  }
};

struct Hit {
  Tick tick;
  std::string what;
};

class Debugger {
 public:
  Debugger(Job& job, const RunRequest& request) : job_(job), replay_(job.replay(request)) {}

  /// Returns false to quit.
  bool obey(llvm::StringRef line) {
    const auto [word, rest] = llvm::getToken(line);
    if (word.empty() || word.startswith("#")) return true;
    std::vector<std::string> names;
    for (const Command& command : kCommands) {
      names.emplace_back(command.name);
      if (word != names.back() && word != llvm::StringRef(command.abbreviation)) continue;
      if (command.action) (this->*command.action)(rest.trim());
      return command.action != nullptr;
    }
    const std::string suggestion = suggestName(word, names);
    throw Error(Fault::Name, "unknown command '{}'", word.str())
        .help(suggestion.empty() ? "type 'help'" : suggestion);
  }

 private:
  struct Command {
    std::string_view name;
    std::string_view abbreviation;
    std::string_view arguments;
    std::string_view help;
    void (Debugger::*action)(llvm::StringRef);
  };
  static const std::array<Command, 12> kCommands;

  std::string steps(Tick tick) const { return stepText(tick, replay_.ticksPerStep()); }
  Tick distance(llvm::StringRef text) const {
    return text.empty() ? replay_.ticksPerStep() : tickFromText(text, replay_.ticksPerStep());
  }
  static void say(const std::string& line) { llvm::outs() << line << '\n'; }

  /// Goes to the end of a tick, or of the run if that comes first, and says what fired there.
  void moveTo(Tick tick) {
    struct LastSpikes : SpikeListener {
      void onRun(const Manifest& /*manifest*/, const RunKey& /*key*/) override {}
      void onSpikes(Tick tick, std::span<const NeuronId> neurons) override {
        latest = tick;
        fired.assign(neurons.begin(), neurons.end());
      }
      Tick latest = -1;
      std::vector<NeuronId> fired;
    } spikes;
    tick = std::clamp<Tick>(tick, -1, kNever - 2);
    now_ = replay_.runTo(tick + 1, spikes) - 1;
    if (now_ < 0) return say("before step 0");

    if (spikes.latest != now_) spikes.fired.clear();
    std::ranges::sort(spikes.fired);
    std::vector<std::string> names;
    for (const NeuronId neuron : llvm::makeArrayRef(spikes.fired).take_front(kNeuronsShown))
      names.push_back(replay_.origins().nameOf(neuron));
    if (spikes.fired.size() > names.size())
      names.push_back(fmt::format("and {} more", spikes.fired.size() - names.size()));
    say(fmt::format("step {}{}: {} fired", steps(now_), now_ < tick ? ", the last" : "",
                    names.empty() ? "nothing" : llvm::join(names, ", ")));
  }

  void step(llvm::StringRef count) {
    moveTo(now_ < 0 ? distance(count) - replay_.ticksPerStep() : now_ + distance(count));
  }
  void back(llvm::StringRef count) { moveTo(now_ - distance(count)); }
  void go(llvm::StringRef step) { moveTo(tickFromText(step, replay_.ticksPerStep())); }

  /// Calls `visit` at each spike of a breakpoint, and each time that its voltage crosses the level.
  Follower watchBreakpoints(const std::function<bool(Hit)>& visit) const {
    std::set<NeuronId> unique;
    for (const Breakpoint& point : breakpoints_)
      unique.insert(point.neurons.begin(), point.neurons.end());
    const std::vector<NeuronId> neurons(unique.begin(), unique.end());
    std::set<std::pair<size_t, NeuronId>> holding;
    return {replay_.network(), neurons,
            [=, this](Tick first, Tick /*end*/, std::span<const NeuronState> states) mutable {
              std::optional<Hit> hit;
              for (size_t i = 0; i < breakpoints_.size(); ++i) {
                for (const NeuronId neuron : breakpoints_[i].neurons) {
                  const NeuronState& state =
                      states[std::ranges::lower_bound(neurons, neuron) - neurons.begin()];
                  if (!breakpoints_[i].holds(state)) {
                    holding.erase({i, neuron});
                  } else if ((breakpoints_[i].relation == 0 || holding.emplace(i, neuron).second) &&
                             !hit) {
                    hit = {first, fmt::format("breakpoint {}: {}", i + 1, describe(neuron, state))};
                  }
                }
              }
              return !hit || visit(*hit);
            }};
  }

  void resume(llvm::StringRef /*nothing*/) {
    std::optional<Hit> next;
    Follower follower = watchBreakpoints([&](Hit hit) {
      if (hit.tick > now_) next = std::move(hit);
      return !next;
    });
    const Tick end = replay_.runOut(follower);
    say(next ? next->what : "the run ends");
    moveTo(next ? next->tick : std::max(now_, end - 1));
  }

  void reverse(llvm::StringRef /*nothing*/) {
    Hit latest{-1, "no earlier breakpoint"};
    Follower follower = watchBreakpoints([&](Hit hit) {
      latest = std::move(hit);
      return true;
    });
    replay_.runTo(std::max<Tick>(now_, 0), follower);
    say(latest.what);
    moveTo(latest.tick);
  }

  void addBreakpoint(llvm::StringRef text) {
    if (!text.empty()) {
      const size_t sign = text.find_last_of("<>");
      Breakpoint point{text.str(),
                       neuronsMatching(replay_.origins(), {text.take_front(sign).trim().str()})};
      if (sign != llvm::StringRef::npos) {
        point.relation = text[sign];
        if (text.substr(sign + 1).trim().getAsDouble(point.level))
          throw Error(Fault::Value, "expected a voltage after '{}'", point.relation);
      }
      breakpoints_.push_back(std::move(point));
    }
    for (size_t i = text.empty() ? 0 : breakpoints_.size() - 1; i < breakpoints_.size(); ++i) {
      say(fmt::format("breakpoint {} is {}", i + 1, breakpoints_[i].text));
    }
  }

  void removeBreakpoint(llvm::StringRef text) {
    size_t number = 0;
    if (text.empty()) return breakpoints_.clear();
    if (!llvm::to_integer(text, number) || number == 0 || number > breakpoints_.size()) {
      throw Error(Fault::Value, "there is no breakpoint {}", text.str());
    }
    breakpoints_.erase(breakpoints_.begin() + number - 1);
  }

  std::string describe(NeuronId id, const NeuronState& state) const {
    const Neuron& neuron = replay_.network().neurons[id];
    const std::string name = replay_.origins().nameOf(id);
    if (neuron.isInput) return name + (state.fired ? " fired" : " is silent");
    return fmt::format("{} has voltage {}, threshold {}{}", name, state.potential, neuron.threshold,
                       state.fired ? ", and fired" : "");
  }

  void print(llvm::StringRef pattern) {
    SignalMonitor signals = job_.monitor(SignalMonitor::Mode::Decodes);
    replay_.runTo(now_ + 1, signals);
    const std::vector<std::string> lines = signals.describe(pattern.empty() ? "*" : pattern);
    std::vector<NeuronId> neurons;
    try {
      if (!pattern.empty()) neurons = neuronsMatching(replay_.origins(), {pattern.str()});
    } catch (const Error&) {
      if (lines.empty()) throw;
    }
    const size_t more = neurons.size() - std::min(neurons.size(), kNeuronsShown);
    neurons.resize(neurons.size() - more);
    std::vector<NeuronState> latest;
    latest.reserve(neurons.size());
    for (const NeuronId id : neurons)
      latest.push_back({.potential = replay_.network().neurons[id].initial});
    Follower follower(replay_.network(), neurons,
                      [&](Tick, Tick, std::span<const NeuronState> states) {
                        latest.assign(states.begin(), states.end());
                        return true;
                      });
    replay_.runTo(now_ + 1, follower);
    for (const auto& [id, state] : llvm::zip(neurons, latest)) say(describe(id, state));
    if (more > 0) say(fmt::format("and {} more neurons", more));
    std::ranges::for_each(lines, say);
  }

  void why(llvm::StringRef text) {
    int depth = 1;
    const auto [head, last] = text.rsplit(' ');
    std::string question = llvm::to_integer(last, depth) ? head.str() : text.str();
    if (question.find('@') == std::string::npos) question += "@" + steps(std::max<Tick>(now_, 0));
    explainSpike(replay_, spikeNamed(replay_.origins(), replay_.ticksPerStep(), question),
                 std::max(depth, 1), llvm::outs());
  }

  void list(llvm::StringRef /*nothing*/) {
    for (const Group& group : replay_.origins().groups) {
      say(fmt::format("{}{}  ({})", group.name, group.shape.empty() ? "" : formatShape(group.shape),
                      replay_.origins()[group.location].brief()));
    }
  }

  void help(llvm::StringRef /*nothing*/) {
    for (const Command& command : kCommands) {
      say(fmt::format("{:<3}{:<28}{}", command.abbreviation,
                      fmt::format("{} {}", command.name, command.arguments), command.help));
    }
  }

  Job& job_;
  Replay replay_;
  Tick now_ = -1;  ///< The latest tick that has run.
  std::vector<Breakpoint> breakpoints_;
};

const std::array<Debugger::Command, 12> Debugger::kCommands = {{
    {"step", "s", "[N]", "Go forward one step, or N", &Debugger::step},
    {"back", "k", "[N]", "Go back one step, or N", &Debugger::back},
    {"goto", "g", "N", "Go to step N", &Debugger::go},
    {"continue", "c", "", "Go to the next breakpoint, or the end", &Debugger::resume},
    {"reverse", "r", "", "Go to the previous breakpoint, or the start", &Debugger::reverse},
    {"break", "b", "[PATTERN [>|< V]]",
     "Stop at a spike, or as a voltage crosses V; alone, list them", &Debugger::addBreakpoint},
    {"delete", "d", "[N]", "Remove breakpoint N, or all", &Debugger::removeBreakpoint},
    {"print", "p", "[PATTERN]", "Show neurons and decoded signals; alone, all signals",
     &Debugger::print},
    {"why", "w", "NEURON[@STEP] [DEPTH]", "Explain a spike or its absence", &Debugger::why},
    {"list", "l", "", "Show the populations", &Debugger::list},
    {"help", "h", "", "Show this", &Debugger::help},
    {"quit", "q", "", "Leave", nullptr},
}};

bool nextCommand(bool prompts, std::string& line) {
  llvm::outs().flush();
  if (!prompts) return static_cast<bool>(std::getline(std::cin, line));
  const std::unique_ptr<char, decltype(&std::free)> typed(readline("(spk) "), &std::free);
  // An empty line repeats the last command.
  if (typed && *typed) add_history(line.assign(typed.get()).c_str());
  return typed != nullptr;
}

}  // namespace

int runDebugger(Job& job, const RunRequest& request, Terminal& terminal) {
  Debugger debugger(job, request);
  const bool prompts = llvm::sys::Process::StandardInIsUserInput();
  if (prompts) llvm::outs() << "Before step 0. Type 'help' for the commands.\n";
  int status = 0;
  for (std::string line; nextCommand(prompts, line);) {
    try {
      if (prompts) terminal.forgetInterrupt();
      if (!debugger.obey(line)) break;
      terminal.clear();
    } catch (const Error& error) {
      llvm::outs().flush();
      terminal.report(error);
      status = prompts ? 0 : 1;
    } catch (const Interrupted&) {
      if (!prompts) throw;
      terminal.print("interrupted");
    }
  }
  return status;
}

}  // namespace spk
