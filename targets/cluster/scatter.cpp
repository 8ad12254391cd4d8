#include "targets/cluster/scatter.h"

#include <set>

namespace spk::cluster {
namespace {

using sim::kChunk;
using sim::Tables;

constexpr size_t kSynapsesAtOnce = size_t{1} << 20;

/// Lowering this gives the same numbers again: of x and 1 - x, one is always at least a half, so
/// one of the two subtractions is exact.
Neuron neuronAt(const Tables& tables, NeuronId id) {
  const sim::ChunkModel& model = tables.models[tables.modelOfChunk[id / kChunk]];
  const size_t lane = id % kChunk;
  return {.threshold = model.threshold[lane],
          .decay = 1 - model.keep[lane],
          .bias = model.bias[lane],
          .reset = model.reset[lane],
          .initial = tables.initials[id],
          .p = static_cast<double>(model.odds[lane]) / sim::kCertain,
          .currentDecay = 1 - model.currentKeep[lane],
          .identity = tables.identities.empty() ? 0 : tables.identities[id],
          .subtracts = (model.subtracts >> lane & 1) != 0};
}

Outline outlineOf(const Tables& tables, const Division& division, uint32_t rank) {
  Outline outline{.ids = division.members[rank],
                  .figures = tables.figures,
                  .rules = {tables.rules.begin(), tables.rules.end()},
                  .allNeurons = tables.neuronCount(),
                  .synapses = division.synapses[rank],
                  .lookahead = division.lookahead,
                  .hearsOthers = division.hearsOthers[rank] != 0};
  outline.neurons.reserve(outline.ids.size());
  for (const NeuronId id : outline.ids) outline.neurons.push_back(neuronAt(tables, id));
  const size_t varied = tables.variedNeurons.size();
  for (size_t i = 0; i < tables.variedInitials.size(); ++i) {
    const NeuronId id = tables.variedNeurons[i % varied];
    if (division.rankOf[id] != rank) continue;
    if (i < varied) outline.runInitials.neurons.push_back(division.localOf[id]);
    outline.runInitials.values.push_back(tables.variedInitials[i]);
  }
  return outline;
}

class RowDealer {
 public:
  RowDealer(const Tables& tables, const Division& division, Team& team)
      : tables_(tables),
        division_(division),
        team_(team),
        rows_(team.size()),
        neighbours_(team.size()),
        heard_(team.size()) {
    for (uint32_t place = 0; place < tables.learning.size(); ++place)
      learners_.push_back({tables.learning[place].slot, place, tables.learning[place].rule});
    std::ranges::sort(learners_, std::greater(), &Rows::Learner::slot);
  }

  /// Returns whether it is time to `send`.
  template <typename Weight>
  bool deal(NeuronId sender, uint32_t begin, uint32_t end) {
    const sim::RouteCode code = tables_.code();
    reached_.clear();
    for (uint32_t slot = begin; slot < end; ++slot) {
      const uint32_t route = tables_.routes[slot];
      const uint32_t target = code.target(route);
      Rows& rows = rows_[division_.rankOf[target]];
      if (rows.senders.empty() || rows.senders.back() != sender) {
        rows.senders.push_back(sender);
        reached_.push_back(static_cast<int>(division_.rankOf[target]));
      }
      for (; !learners_.empty() && learners_.back().slot == slot; learners_.pop_back())
        rows.learners.emplace_back(learners_.back()).slot = rows.routes.size();
      rows.routes.push_back(route - target + division_.localOf[target]);
      for (const std::byte byte :
           tables_.weightBytes.subspan(slot * sizeof(Weight), sizeof(Weight)))
        rows.weightBytes.push_back(byte);
      if (!tables_.delays.empty()) rows.delays.push_back(tables_.delays[slot]);
    }
    endRow(static_cast<int>(division_.rankOf[sender]));
    return (unsent_ += end - begin) >= kSynapsesAtOnce;
  }

  void send() {
    team_.ask([&](int rank) { return std::exchange(rows_[rank], {}); });
    unsent_ = 0;
  }

  void finish() {
    send();
    // Rank 0 hears the others through their reports.
    for (int rank = 1; rank < team_.size(); ++rank)
      neighbours_[rank].heard.assign(heard_[rank].begin(), heard_[rank].end());
    team_.ask([&](int rank) { return std::move(neighbours_[rank]); });
  }

 private:
  void endRow(int home) {
    Neighbours& neighbours = neighbours_[home];
    for (const int rank : reached_) {
      rows_[rank].ends.push_back(rows_[rank].routes.size());
      if (rank == home) continue;
      neighbours.audiences.push_back(rank);
      heard_[rank].insert(home);
    }
    neighbours.starts.push_back(neighbours.audiences.size());
  }

  const Tables& tables_;
  const Division& division_;
  Team& team_;
  std::vector<Rows::Learner> learners_;  ///< Those still to come, from the last slot down.
  std::vector<int> reached_;             ///< By the present row.
  size_t unsent_ = 0;
  // By rank:
  std::vector<Rows> rows_;
  std::vector<Neighbours> neighbours_;
  std::vector<std::set<int>> heard_;
};

}  // namespace

void scatter(const Tables& tables, const Division& division, Team& team, Console& console) {
  team.ask([&](int rank) { return outlineOf(tables, division, rank); });
  RowDealer dealer(tables, division, team);
  withWeightType(tables.figures.weightType, [&]<typename Weight>(Weight) {
    forEachRow(tables, [&](uint32_t sender, uint32_t begin, uint32_t end) {
      if (!dealer.deal<Weight>(NeuronId{sender}, begin, end)) return;
      dealer.send();
      console.progress("synapses shared out", end, static_cast<double>(tables.routes.size()));
      console.throwIfInterrupted();
    });
  });
  dealer.finish();
}

}  // namespace spk::cluster
