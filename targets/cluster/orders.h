// What rank 0 tells each rank to do, and what comes back. All ranks run the same build.
#pragma once

#include <variant>

#include "runtime/session/batch.h"
#include "runtime/session/machine_state.h"
#include "runtime/support/archive.h"
#include "targets/sim/tables.h"

namespace spk::cluster {

/// Starts a rank's part of a network: all but its synapses.
struct Outline {
  Buffer<NeuronId> ids;  ///< Of its neurons, in the whole network.
  Buffer<Neuron> neurons;
  RunInitials runInitials;
  sim::Figures figures;
  std::vector<sim::LearningRule> rules;
  uint64_t allNeurons;
  uint64_t synapses;
  Tick lookahead;
  bool hearsOthers;
};

/// The next senders' synapses that end in a rank, as the whole network's tables hold them, except
/// that a route has its target's number within the rank.
struct Rows {
  struct Learner {
    uint32_t slot;   ///< In these rows.
    uint32_t place;  ///< In the whole network's `Tables::learning`.
    uint32_t rule;
  };
  Buffer<NeuronId> senders;
  Buffer<uint32_t> ends;
  Buffer<uint32_t> routes;
  Buffer<std::byte> weightBytes;
  Buffer<Tick> delays;
  std::vector<Learner> learners;
};

/// Completes a part.
struct Neighbours {
  /// For each of its neurons, from one start to the next: the other ranks that its spikes reach.
  Buffer<uint32_t> starts = {0};
  Buffer<int> audiences;
  std::vector<int> heard;  ///< The ranks whose spikes it waits for.
};

struct Reset {
  RunKey key;
};

struct Inject {
  std::vector<Spike> spikes;  ///< By numbers within the rank.
};

/// Runs the ticks from `first` to before `end`, and exchanges their spikes. The reply is a Report.
struct Window {
  Tick first;
  Tick end;
};

/// The reply is the part's MachineState.
struct Save {
  Tick now;
  bool withFlight;
};

struct Restore {
  MachineState state;
};

/// Does some whole runs of the rank's own copy of the image. The reply is a RunResults.
struct Runs {
  RunRange range;
  uint64_t fingerprint;
};

struct Quit {};

using Order =
    std::variant<Quit, Outline, Rows, Neighbours, Reset, Inject, Window, Save, Restore, Runs>;

/// Spikes in order of time, by the whole network's numbers.
struct Volleys {
  Buffer<Tick> ticks;
  Buffer<uint64_t> ends;
  Buffer<NeuronId> neurons;

  void add(Tick tick, NeuronId neuron) {
    if (ticks.empty() || ticks.back() != tick) {
      ticks.push_back(tick);
      ends.push_back(neurons.size());
    }
    neurons.push_back(neuron);
    ++ends.back();
  }
  std::span<const NeuronId> operator[](size_t i) const {
    return {neurons.data() + (i == 0 ? 0 : ends[i - 1]), neurons.data() + ends[i]};
  }
};

struct Report {
  Tick now;               ///< As the part's machine has it.
  Tick upcoming;          ///< Before this, nothing that the part knows of needs a tick on any rank.
  uint64_t messages = 0;  ///< What it sent to its neighbours.
  uint64_t bytes = 0;
  Volleys fired;
};

struct RunResults {
  Batch batch;
  std::string failure;  ///< If this is not empty, the batch is.
};

void transfer(Archive& archive, Volleys& volleys);
void transfer(Archive& archive, Report& report);
void transfer(Archive& archive, RunResults& results);
std::string encode(const Order& order);
Order decode(std::string_view bytes);

}  // namespace spk::cluster
