#include "targets/cluster/part.h"

#include <set>

namespace spk::cluster {

Part::Part(PartTables tables, Neighbours neighbours, Ranks& ranks, int threads)
    : part_(std::move(tables)),
      neighbours_(std::move(neighbours)),
      ranks_(ranks),
      firstStandIn_(part_.standIns.size()),
      waiting_(std::min<Tick>(part_.lookahead, 2047) * 2),
      machine_(sim::makeMachine(part_.tables, {.threads = threads}, this)),
      outgoing_(ranks.size()) {
  for (uint32_t i = 0; i < part_.standIns.size(); ++i)
    firstStandIn_.try_emplace(part_.standIns[i].sender, i);
  std::set<int> told(neighbours_.audiences.begin(), neighbours_.audiences.end());
  told.erase(0);  // Rank 0 finds its spikes in the report.
  told_.assign(told.begin(), told.end());
}

void Part::reset(const RunKey& key) {
  waiting_.clear();
  turnedTo_ = 0;
  machine_->reset(key);
}

std::span<const NeuronId> Part::take(Tick tick) {
  waiting_.turnTo(turnedTo_ = tick + 1);
  sending_.clear();
  waiting_.take(turnedTo_, [&](auto rows) { sending_.assign(rows.begin(), rows.end()); });
  return sending_;
}

void Part::alertStandIns(Tick tick, NeuronId sender) {
  const auto found = firstStandIn_.find(sender);
  if (found == firstStandIn_.end()) return;
  for (const StandIn& standIn : std::span(part_.standIns).subspan(found->second)) {
    if (standIn.sender != sender) break;
    waiting_.add(tick + standIn.lead - turnedTo_, standIn.row);
  }
}

void Part::hear(const Volleys& volleys) {
  for (size_t i = 0; i < volleys.ticks.size(); ++i) {
    for (const NeuronId sender : volleys[i]) alertStandIns(volleys.ticks[i], sender);
  }
}

bool Part::onSpikes(Tick tick, std::span<const NeuronId> neurons) {
  for (const NeuronId neuron : neurons) {
    const NeuronId id = part_.ids[neuron];
    report_.fired.add(tick, id);
    alertStandIns(tick, id);
    for (uint32_t i = neighbours_.starts[neuron]; i < neighbours_.starts[neuron + 1]; ++i) {
      if (const int rank = neighbours_.audiences[i]; rank != 0) outgoing_[rank].add(tick, id);
      report_.upcoming = std::min(report_.upcoming, tick + part_.lookahead);
    }
  }
  return true;
}

Report Part::run(Window window) {
  report_ = {.upcoming = kNever};
  machine_->idleUntil(window.first);
  machine_->advance(window.end, *this);
  report_.now = machine_->now();
  report_.upcoming = std::min(report_.upcoming, machine_->upcoming());

  std::vector<std::string> packed(told_.size());
  std::vector<Message> messages;
  for (size_t i = 0; i < told_.size(); ++i) {
    packed[i] = pack(std::exchange(outgoing_[told_[i]], {}));
    messages.push_back({told_[i], packed[i]});
    report_.bytes += packed[i].size();
  }
  report_.messages = messages.size();
  for (const std::string& bytes : ranks_.exchange(messages, neighbours_.heard)) {
    Volleys volleys;
    unpack(bytes, volleys);
    hear(volleys);
  }
  return std::move(report_);
}

MachineState Part::save(Tick now) {
  machine_->idleUntil(now);
  MachineState state;
  machine_->save(state);
  const sim::Tables& tables = part_.tables;
  Calendar(waiting_).drain([&](Tick after, std::span<const NeuronId> unordered) {
    std::vector<NeuronId> rows(unordered.begin(), unordered.end());
    std::ranges::sort(rows);
    for (const NeuronId row : rows) {
      for (uint32_t slot = tables.rowStarts[row]; slot < tables.rowStarts[row + 1]; ++slot) {
        state.inFlight[after - 1 + tables.delayOf(slot)].add(
            NeuronId{tables.code().target(tables.routes[slot])}, tables.weightOf(slot));
      }
    }
  });
  state.normalize();
  return state;
}

}  // namespace spk::cluster
