#include "targets/sim/block.h"

namespace spk::sim {

void Block::reset(const RunKey& key) {
  neurons_.reset(key);
  std::visit([](auto& inbox) { inbox.clear(); }, inbox_);
  if (learner_) learner_->reset();
  synapticEvents_ = 0;
}

Tick Block::nextEvent(Tick now) {
  return std::visit(
      [&](const auto& inbox) {
        return inbox.needsSweep(now) || neurons_.anyAwake() ? now : inbox.nextArrival();
      },
      inbox_);
}

std::span<const NeuronId> Block::update(Tick tick) {
  const auto fired = std::visit(
      [&]<typename Weight>(Inbox<Weight>& inbox) {
        if (inbox.needsSweep(tick)) return neurons_.sweep(tick, inbox.collectForSweep(tick));
        if constexpr (std::is_integral_v<Weight>) {
          if (neurons_.arePassive()) {
            std::span<const NeuronId> spikes;
            inbox.collect(tick, [&](auto arrivals) { spikes = neurons_.receive(arrivals); });
            inbox.expect(spikes);
            return spikes;
          }
        }
        return neurons_.visit(tick, inbox.collectForVisits(tick, neurons_.visits()));
      },
      inbox_);
  if (learner_) learner_->learn(tick, fired);
  return fired;
}

void Block::send(Tick tick, std::span<const NeuronId> senders) {
  synapticEvents_ += std::visit(
      [&](auto& inbox) { return inbox.send(tick, senders, neurons_.restlessChunks()); }, inbox_);
  if (learner_) learner_->send(tick, senders);
}

[[gnu::flatten]] Tick Block::step(Tick now, std::span<const NeuronId> unsent,
                                  std::span<const NeuronId>& fired) {
  return stepOf(*this, now, unsent, fired);
}

void Block::save(MachineState& state) {
  neurons_.save(state);
  std::visit([&](const auto& inbox) { inbox.list(state.now, state.inFlight); }, inbox_);
  if (learner_) learner_->save(state);
}

void Block::restore(const MachineState& state) {
  neurons_.restore(state);
  std::visit([&](auto& inbox) { inbox.load(state.now, state.inFlight); }, inbox_);
  if (learner_) learner_->restore(state);
}

void Block::rewire(Wiring<double>& wiring, Tick now) {
  InFlight inFlight;
  std::visit([&](const auto& inbox) { inbox.list(now, inFlight); }, inbox_);
  inbox_.emplace<Inbox<double>>(tables_, wiring, range_, parts_).load(now, inFlight);
  neurons_.widenToDoubles();
}

}  // namespace spk::sim
