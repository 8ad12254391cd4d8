// The part of flattening that follows wires back through junctions to neurons.
#include <algorithm>
#include <cmath>

#include "compiler/passes/flatten.h"
#include "runtime/support/limits.h"
#include "runtime/support/stack.h"

namespace spk {
namespace {

/// Without this, currents that feed currents would have exponentially many paths.
void mergeParallelPaths(llvm::SmallVectorImpl<Term>& terms) {
  const auto pathOf = [](const Term& term) { return std::pair(term.neuron, term.lag); };
  const auto isWhole = [](const Term& term) { return term.weight == std::floor(term.weight); };
  if (terms.size() < 2 || !std::ranges::all_of(terms, isWhole)) return;
  if (!std::ranges::is_sorted(terms, std::greater(), pathOf))
    std::ranges::sort(terms, std::greater(), pathOf);
  Term* last = terms.begin();
  for (const Term& term : llvm::drop_begin(terms)) {
    if (pathOf(term) == pathOf(*last)) {
      last->weight += term.weight;
    } else {
      *++last = term;
    }
  }
  terms.erase(last + 1, terms.end());
  llvm::erase_if(terms, [](const Term& term) { return term.weight == 0; });
}

}  // namespace

void Flattener::feed(uint32_t junction, uint32_t from, Tick lag, double weight) {
  uint32_t& last = junctions_[numbers_[junction] - kFirstJunction].lastFeed;
  feeds_.push_back({from, std::exchange(last, feeds_.size()), lag, weight});
}

llvm::ArrayRef<Term> Flattener::termsBehind(uint32_t node) {
  if (node == kNoNode) {
    self_.neuron = origin();
    return self_;
  }
  Junction& junction = junctions_[numbers_[node] - kFirstJunction];
  if (junction.state != Junction::State::Resolved) resolve(junction);
  return {terms_.data() + junction.firstTerm, junction.terms};
}

void Flattener::resolve(Junction& junction) {
  if (junction.state == Junction::State::Resolving) {
    throw Error(Fault::Value, "these wires form a loop with no neuron in it");
  }
  checkStack();
  junction.state = Junction::State::Resolving;
  llvm::SmallVector<Term, 4> terms;
  for (uint32_t next = junction.lastFeed; next != kNoNode; next = feeds_[next].previous) {
    const Feed& wire = feeds_[next];
    for (const Term& term : llvm::reverse(termsOf(wire.from))) {
      terms.push_back(
          {term.neuron, std::min(term.lag + wire.lag, kNever - 1), term.weight * wire.weight});
    }
    if (terms_.size() + terms.size() > kMaxSynapses) {
      throw Error(Fault::Limit, "these junctions make more than {} synapses", kMaxSynapses);
    }
  }
  mergeParallelPaths(terms);
  junction = {Junction::State::Resolved, kNoNode, terms_.size(), terms.size()};
  terms_.insert(terms_.end(), terms.rbegin(), terms.rend());
}

Term Flattener::sourceOf(uint32_t node) {
  const llvm::ArrayRef<Term> terms = termsOf(node);
  if (terms.size() == 1) return terms.front();
  throw Error(Fault::Value, "this needs the spike of one neuron, but {} feed it", terms.size());
}

Moment Flattener::momentOf(Time time) {
  const Term anchor = time.anchor == kNoNode ? Term{kNoNeuron} : sourceOf(time.anchor);
  const Tick offset = anchor.lag + ticksIn(time.offset, grid.ticksPerStep());
  if (offset >= kNever) throw Error(Fault::Limit, "step {} is later than any run", time.offset);
  return {anchor.neuron, offset};
}

/// The neuron `begin`, which fires at step 0. Every brick's own `begin` is a delay behind it.
NeuronId Flattener::origin() {
  if (origin_ != kNoNeuron) return origin_;
  const auto isBegin = [&](const Placement& placement) {
    return placement.circuit->begin != kNoNode;
  };
  const auto user = std::ranges::find_if(placements_, isBegin);
  const Span span = (user == placements_.end() ? placements_.back() : *user).call;
  origin_ = addGroup(program, {.name = "begin", .location = locate(span)}, {.isInput = true}).first;
  program.manifest.inputs.push_back({.name = "begin",
                                     .type = {.coding = Coding::TemporalL},
                                     .first = origin_,
                                     .trains = {{{0, origin_}}},
                                     .fixed = true});
  return origin_;
}

}  // namespace spk
