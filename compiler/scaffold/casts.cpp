#include "compiler/scaffold/casts.h"

#include <llvm/Support/SaveAndRestore.h>

#include <algorithm>

#include "compiler/scaffold/linker.h"

namespace spk {
namespace {

/// A cast that needs more for one value is not built just to learn its price.
constexpr int64_t kMeasuredNeurons = 512;

/// One value, with `max` rounded up to a whole number of bits. Casts are priced on these, so that
/// a chain of 10,000 adders, each with its own `max`, has few prices to find.
SignalType sampleOf(const SignalType& type) {
  const int64_t max = type.max < 16 ? type.max : (int64_t{1} << type.bits()) - 1;
  return {.coding = type.coding,
          .max = max,
          .nullable = type.nullable,
          .freeSteps = hasFreeLength(type.coding) ? max : 0};
}

}  // namespace

void Casts::declare(Ref<Closure> cast) {
  const auto& parameters = cast->function.parameters;
  if (parameters.size() != 1 || parameters.front().codings.empty()) {
    throw Error(Fault::Coding, "a cast has one parameter, with a coding")
        .at(cast->function.span.location());
  }
  declared_.push_back(std::move(cast));
  edges_.clear();
  routes_.clear();
}

const Route& Casts::route(const SignalType& from, Coding to) {
  static const Route kNone;
  static const Route kAlready{.cost = {}};
  if (from.coding == to) return kAlready;
  if (!isNumeric(from.coding) || !isNumeric(to) || from.min < 0) return kNone;
  if (from.nullable && !carriesNull(to)) return kNone;
  if (measuring_) throw Error(Fault::Type, "a cast cannot use another cast except by calling it");
  if (!std::exchange(stdlibLoaded_, true)) linker_.evaluator().standardCasts();

  const SignalType sample = sampleOf(from);
  const std::tuple key(sample.coding, sample.max, sample.nullable, sizeOf(from.shape));
  auto known = routes_.find(key);
  if (known == routes_.end())
    known = routes_.emplace(key, search(sample, sizeOf(from.shape))).first;
  return known->second[static_cast<size_t>(to)];
}

// Bellman–Ford: there are only a dozen codings.
Casts::Routes Casts::search(const SignalType& from, int64_t values) {
  Routes routes;
  routes[static_cast<size_t>(from.coding)].cost = {};
  for (std::vector<Coding> improved = {from.coding}; !improved.empty();) {
    const Coding coding = improved.back();
    improved.pop_back();
    for (const Edge& edge : edgesFrom(from.as(coding))) {
      Route longer = routes[static_cast<size_t>(coding)];
      longer.cost =
          longer.cost + Cost{edge.cost.neurons * static_cast<double>(values), edge.cost.steps};
      longer.casts.push_back(edge.cast);
      Route& best = routes[static_cast<size_t>(edge.to)];
      if (!linker_.cheaper(longer.cost, best.cost)) continue;
      best = std::move(longer);
      improved.push_back(edge.to);
    }
  }
  return routes;
}

const std::vector<Casts::Edge>& Casts::edgesFrom(const SignalType& type) {
  const std::tuple key(type.coding, type.max, type.nullable);
  if (const auto known = edges_.find(key); known != edges_.end()) return known->second;
  const llvm::SaveAndRestore measuring(measuring_, true);
  std::vector<Edge> edges;
  for (const Ref<Closure>& cast : std::vector(declared_)) {
    if (!llvm::is_contained(cast->function.parameters.front().codings, type.coding)) continue;
    const std::optional<Edge> edge = measure(cast, type);
    if (edge && (!type.nullable || carriesNull(edge->to))) edges.push_back(*edge);
  }
  return edges_[key] = std::move(edges);
}

std::optional<Casts::Edge> Casts::measure(const Ref<Closure>& cast, const SignalType& type) {
  const Value sample = make<Signal>(linker_, CircuitId(), type, Span());
  if (type.lanes() > kMeasuredNeurons) {
    // Its ports alone are too many to build. A cast that grows with them does so in proportion.
    if (!linker_.evaluator().admits(*cast, {sample})) return std::nullopt;
    constexpr int64_t kSmallMax = kMeasuredNeurons / 2 - 1;
    std::optional<Edge> edge = measure(cast, {type.coding, {}, kSmallMax, 0, type.nullable});
    if (edge && edge->cost.neurons >= kSmallMax)
      edge->cost.neurons *= static_cast<double>(type.max) / kSmallMax;
    if (edge && edge->cost.steps >= kSmallMax)
      edge->cost.steps *= static_cast<double>(type.max) / kSmallMax;
    return edge;
  }
  try {
    const auto circuit = linker_.templates().circuitFor(linker_.templates().prepare(cast, {sample}),
                                                        kMeasuredNeurons);
    if (!circuit) return std::nullopt;
    const auto* result = resultOf(*circuit).as<Signal>();
    if (!result || result->type.max != type.max || !result->type.shape.empty()) {
      throw Error(Fault::Type, "a cast gives one signal, with the shape and max of its argument")
          .at(cast->function.span.location());
    }
    const auto steps = static_cast<double>(result->wirings.front().start.offset);
    return Edge{cast, result->type.coding, {static_cast<double>(circuit->neurons), steps}};
  } catch (const OverBudget& excess) {
    // A small sample still tells which coding it gives.
    std::optional<Edge> edge =
        type.max > 1 ? measure(cast, {type.coding, {}, 1, 0, type.nullable}) : std::nullopt;
    if (edge) edge->cost.neurons = static_cast<double>(std::max(excess.neurons, type.max));
    return edge;
  } catch (const Error& error) {
    if (!rulesOutBody(error)) throw;
    return std::nullopt;
  }
}

}  // namespace spk
