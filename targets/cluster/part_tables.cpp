#include "targets/cluster/part_tables.h"

#include <llvm/ADT/STLExtras.h>

#include "targets/sim/lower.h"

namespace spk::cluster {
namespace {

sim::Tables tablesOfNeurons(Outline& outline) {
  Network network{.neurons = std::move(outline.neurons),
                  .runInitials = std::move(outline.runInitials)};
  if (network.neurons.empty()) network.neurons.push_back({.isInput = true});  // A block needs one.
  Console silent;
  sim::Tables tables = sim::lower(network, silent);
  tables.figures = outline.figures;
  tables.rules = tables.keep(std::move(outline.rules));
  return tables;
}

}  // namespace

PartBuilder::PartBuilder(Outline outline)
    : part_{tablesOfNeurons(outline), std::move(outline.ids), {}, outline.lookahead},
      wholeCode_(outline.allNeurons),
      weightSize_(part_.tables.weightSize()),
      orderCounts_(outline.figures.weightType == sim::WeightType::Double && outline.hearsOthers) {
  synapses_.routes.resize(outline.synapses);
  synapses_.weightBytes.resize(outline.synapses * weightSize_);
  if (outline.figures.longestDelay >= part_.tables.code().escape())
    synapses_.delays.resize(outline.synapses);
}

void PartBuilder::add(const Rows& rows) {
  uint32_t begin = 0;
  for (const auto& [sender, end] : llvm::zip(rows.senders, rows.ends))
    addRow(rows, sender, std::exchange(begin, end), end);
}

void PartBuilder::addRow(const Rows& rows, NeuronId sender, uint32_t begin, uint32_t end) {
  const Buffer<NeuronId>& ids = part_.ids;
  while (nextOwn_ < ids.size() && ids[nextOwn_] < sender) ++nextOwn_;
  const bool isOwn = nextOwn_ < ids.size() && ids[nextOwn_] == sender;
  const Tick longestLead = isOwn && !orderCounts_ ? 1 : part_.lookahead;
  const sim::RouteCode code = part_.tables.code();
  const auto delayOf = [&](uint32_t slot) {
    return rows.delays.empty() ? wholeCode_.delay(rows.routes[slot]) : rows.delays[slot];
  };

  order_.clear();
  for (uint32_t slot = begin; slot < end; ++slot) {
    const uint64_t slice = wholeCode_.target(rows.routes[slot]) >> code.sliceBits();
    order_.emplace_back(-std::min(delayOf(slot), longestLead), slice << 32 | slot);
  }
  if (!std::ranges::is_sorted(order_)) std::ranges::sort(order_);

  Synapses& own = synapses_;
  Tick lead = 0;
  for (const auto& [negatedLead, sliceAndSlot] : order_) {
    if (std::exchange(lead, -negatedLead) != -negatedLead) {
      part_.standIns.push_back({sender, NeuronId(part_.standIns.size()), lead});
      own.rowStarts.push_back(own.rowStarts.back());
    }
    const auto from = static_cast<uint32_t>(sliceAndSlot);
    const uint32_t slot = own.rowStarts.back()++;
    const Tick delay = delayOf(from) - lead + 1;
    own.routes[slot] = code.encode(NeuronId{wholeCode_.target(rows.routes[from])}, delay);
    std::copy_n(&rows.weightBytes[from * weightSize_], weightSize_,
                &own.weightBytes[slot * weightSize_]);
    if (!own.delays.empty()) own.delays[slot] = delay;

    const auto learner = std::ranges::lower_bound(rows.learners, from, {}, &Rows::Learner::slot);
    if (learner == rows.learners.end() || learner->slot != from) continue;
    own.learning.push_back(
        {SynapseId{learner->place}, part_.standIns.back().row, slot, learner->rule});
  }
}

/// Nothing learns, as leads differ.
void PartBuilder::putLongLeadsFirst() {
  std::vector<StandIn*> order;
  order.reserve(part_.standIns.size());
  for (StandIn& standIn : part_.standIns) order.push_back(&standIn);
  std::ranges::stable_sort(order, std::greater(), &StandIn::lead);

  const Synapses old = std::exchange(synapses_, {});
  const auto move = [&](const auto& from, auto& to, NeuronId row, size_t width) {
    if (from.empty()) return;
    to.reserve(from.size());
    to.insert(to.end(), from.begin() + old.rowStarts[row] * width,
              from.begin() + old.rowStarts[row + 1] * width);
  };
  for (StandIn* standIn : order) {
    const NeuronId row = std::exchange(standIn->row, NeuronId(synapses_.rowStarts.size() - 1));
    move(old.routes, synapses_.routes, row, 1);
    move(old.weightBytes, synapses_.weightBytes, row, weightSize_);
    move(old.delays, synapses_.delays, row, 1);
    synapses_.rowStarts.push_back(synapses_.routes.size());
  }
}

PartTables PartBuilder::finish() && {
  if (orderCounts_ && !std::ranges::is_sorted(part_.standIns, std::greater(), &StandIn::lead))
    putLongLeadsFirst();
  std::ranges::sort(synapses_.learning, {}, &sim::LearningSynapse::id);
  sim::Tables& tables = part_.tables;
  tables.rowStarts = tables.keep(std::move(synapses_.rowStarts));
  tables.routes = tables.keep(std::move(synapses_.routes));
  tables.weightBytes = tables.keep(std::move(synapses_.weightBytes));
  tables.delays = tables.keep(std::move(synapses_.delays));
  tables.learning = tables.keep(std::move(synapses_.learning));
  return std::move(part_);
}

}  // namespace spk::cluster
