// METIS cuts graphs, not hypergraphs, so each net becomes some edges. A star around the sender
// suits meshes. A ring through all the pins suits layers, where what counts is that a sender's
// targets stay together. As far as time allows both are tried, with several seeds.
//
// METIS also joins vertices along light edges, which hides the quiet seams of a profile. So one
// more try first makes a single vertex of each busy cluster.
#include <llvm/ADT/IntEqClasses.h>
#include <metis.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "targets/mapping/hypergraph.h"

namespace spk::mapping {
namespace {

/// A larger net spans many parts however they are cut.
constexpr size_t kLargestNet = 20'000;
constexpr size_t kPinsInAllTries = 1'500'000;
constexpr size_t kMostTries = 8;
/// If this share of all pins takes a message, there is no structure for more tries to find.
constexpr double kHopelessCut = 0.3;
/// Nor is there if neither figure gets below this share of what the source's own order costs.
constexpr double kPromisingCut = 0.97;
/// A busy net weighs this many typical ones.
constexpr float kBusy = 8;

enum class Figure : uint8_t { Star, Ring };

struct Edge {
  idx_t to;
  float weight;
};

struct Graph {
  std::vector<idx_t> starts = {0};
  std::vector<idx_t> neighbours;
  std::vector<idx_t> weights;
};

template <typename Visit>
void forEachEdge(const Hypergraph& graph, Figure figure, Visit visit) {
  for (size_t net = 0; net < graph.pins.size(); ++net) {
    const std::span<const uint32_t> pins = graph.pins[net];
    if (pins.size() > kLargestNet) continue;
    // A net's edges tend to be cut together, and then cost only once.
    const float weight = graph.weights[net] / std::sqrt(static_cast<float>(pins.size() - 1));
    for (size_t index = 1; index < pins.size(); ++index) {
      visit(pins[figure == Figure::Star ? 0 : index - 1], pins[index], weight);
    }
    if (figure == Figure::Ring && pins.size() > 2) visit(pins.back(), pins.front(), weight);
  }
}

/// The first vertex of each connected piece.
std::vector<uint32_t> piecesOf(const Hypergraph& graph) {
  llvm::IntEqClasses pieces(graph.sizes.size());
  forEachEdge(graph, Figure::Star, [&](uint32_t a, uint32_t b, float) { pieces.join(a, b); });
  pieces.compress();
  std::vector<uint32_t> firsts;
  for (uint32_t vertex = 0; vertex < graph.sizes.size(); ++vertex) {
    if (pieces[vertex] == firsts.size()) firsts.push_back(vertex);
  }
  return firsts;
}

Graph graphOf(const Hypergraph& hypergraph, Figure figure) {
  // METIS takes time quadratic in the number of pieces, so the lightest edges chain them.
  const std::vector<uint32_t> pieces = piecesOf(hypergraph);
  const auto forEachEdgeAndLink = [&](const auto& visit) {
    forEachEdge(hypergraph, figure, visit);
    for (size_t i = 1; i < pieces.size(); ++i) visit(pieces[i - 1], pieces[i], 0);
  };
  std::vector<size_t> ends(hypergraph.sizes.size() + 1);
  double total = 0;
  forEachEdgeAndLink([&](uint32_t a, uint32_t b, float weight) {
    ++ends[a + 1];
    ++ends[b + 1];
    total += 2 * weight;
  });
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  Buffer<Edge> edges(ends.back());
  forEachEdgeAndLink([&](uint32_t a, uint32_t b, float weight) {
    edges[ends[a]++] = {static_cast<idx_t>(b), weight};
    edges[ends[b]++] = {static_cast<idx_t>(a), weight};
  });

  // METIS wants whole weights, whose sum fits its integers, and no parallel edges.
  const double scale = total > 0 ? std::min(32.0 * edges.size(), 0x1p29) / total : 1;
  Graph graph;
  for (size_t vertex = 0, start = 0; vertex + 1 < ends.size(); start = ends[vertex++]) {
    const std::span<Edge> own(edges.data() + start, edges.data() + ends[vertex]);
    std::ranges::sort(own, {}, &Edge::to);
    for (size_t index = 0; index < own.size(); ++index) {
      if (index == 0 || own[index].to != own[index - 1].to) {
        graph.neighbours.push_back(own[index].to);
        graph.weights.push_back(0);
      }
      graph.weights.back() += 1 + static_cast<idx_t>(own[index].weight * scale);
    }
    graph.starts.push_back(static_cast<idx_t>(graph.neighbours.size()));
  }
  return graph;
}

/// Fills parts in order.
std::vector<uint32_t> slice(std::span<const int32_t> sizes, int32_t capacity, uint32_t parts) {
  std::vector<uint32_t> partOf;
  uint32_t part = 0;
  int64_t filled = 0;
  for (const int32_t size : sizes) {
    if (filled > 0 && filled + size > capacity && part + 1 < parts) ++part, filled = 0;
    filled += size;
    partOf.push_back(part);
  }
  return partOf;
}

/// `imbalance` is in thousandths of the mean part.
std::vector<uint32_t> cutOnce(Graph graph, std::vector<idx_t> sizes, idx_t parts, idx_t imbalance,
                              idx_t seed) {
  std::array<idx_t, METIS_NOPTIONS> options{};
  METIS_SetDefaultOptions(options.data());
  options[METIS_OPTION_SEED] = seed;
  options[METIS_OPTION_UFACTOR] = imbalance;
  auto vertices = static_cast<idx_t>(sizes.size());
  idx_t constraints = 1;
  idx_t cut = 0;
  std::vector<idx_t> partOf(vertices);

  static std::mutex generator;  // METIS draws from a global one.
  const std::scoped_lock lock(generator);
  const int status = METIS_PartGraphKway(
      &vertices, &constraints, graph.starts.data(), graph.neighbours.data(), sizes.data(), nullptr,
      graph.weights.data(), &parts, nullptr, nullptr, options.data(), &cut, partOf.data());
  if (status == METIS_ERROR_MEMORY) throw std::bad_alloc();
  if (status != METIS_OK) throw std::logic_error("METIS refused a graph");
  return {partOf.begin(), partOf.end()};
}

double costOf(const Hypergraph& graph, std::span<const uint32_t> partOf, uint32_t parts) {
  std::vector<size_t> lastNet(parts, graph.pins.size());
  double cost = 0;
  for (size_t net = 0; net < graph.pins.size(); ++net) {
    int spans = 0;
    for (const uint32_t pin : graph.pins[net])
      spans += std::exchange(lastNet[partOf[pin]], net) != net;
    cost += graph.weights[net] * (spans - 1);
  }
  return cost;
}

double highestCostOf(const Hypergraph& graph) {
  double cost = 0;
  for (size_t net = 0; net < graph.pins.size(); ++net) {
    cost += graph.weights[net] * static_cast<double>(graph.pins[net].size() - 1);
  }
  return cost;
}

std::vector<uint32_t> bestCut(const Hypergraph& graph, uint32_t parts, int32_t capacity) {
  // The source's own order is a candidate too: populations are often layers.
  std::vector<uint32_t> best = slice(graph.sizes, capacity, parts);
  // METIS prints complaints if a part could come out empty, as it can with few or large vertices.
  constexpr size_t kFewestInPart = 4;
  std::vector<idx_t> sizes = graph.sizes;
  if (graph.pins.size() == 0 || sizes.size() < kFewestInPart * parts) return best;
  const double mean = std::accumulate(sizes.begin(), sizes.end(), 0.0) / parts;
  for (idx_t& size : sizes) size = std::min(size, static_cast<idx_t>(mean / 2) + 1);
  const idx_t imbalance = std::clamp(static_cast<idx_t>(1000 * (capacity / mean - 1)), 1, 200);

  constexpr size_t kPinsOfALayer = 8;
  const bool ringsFirst = graph.pins.itemCount() >= kPinsOfALayer * graph.pins.size();
  const size_t tries = std::clamp<size_t>(kPinsInAllTries / graph.pins.itemCount(), 1, kMostTries);
  const double hopeless = kHopelessCut * highestCostOf(graph);
  double leastCost = costOf(graph, best, parts);
  const double promising = kPromisingCut * leastCost;
  for (size_t attempt = 0; attempt < tries && leastCost > 0; ++attempt) {
    if (attempt > 0 && leastCost > hopeless) break;
    if (attempt > 1 && leastCost > promising) break;
    const Figure figure = (attempt % 4 == 1) == ringsFirst ? Figure::Star : Figure::Ring;
    std::vector<uint32_t> partOf =
        cutOnce(graphOf(graph, figure), sizes, parts, imbalance, attempt + 1);
    const double cost = costOf(graph, partOf, parts);
    if (cost >= leastCost) continue;
    leastCost = cost;
    best = std::move(partOf);
  }
  return best;
}

/// Joins the pins of busy nets, the busiest first, into clusters of at most `largest`.
llvm::IntEqClasses busyClusters(const Hypergraph& graph, int64_t largest) {
  std::vector<float> weights = graph.weights;
  const auto median = weights.begin() + std::ssize(weights) / 2;
  std::ranges::nth_element(weights, median);
  std::vector<uint32_t> busy;
  for (uint32_t net = 0; net < graph.pins.size(); ++net) {
    if (graph.weights[net] >= kBusy * *median) busy.push_back(net);
  }
  std::ranges::stable_sort(busy, std::greater(), [&](uint32_t net) {
    return graph.weights[net] / static_cast<float>(graph.pins[net].size());
  });

  llvm::IntEqClasses clusters(graph.sizes.size());
  std::vector<int32_t> sizes = graph.sizes;
  for (const uint32_t net : busy) {
    for (const uint32_t pin : graph.pins[net]) {
      const unsigned a = clusters.findLeader(graph.pins[net].front());
      const unsigned b = clusters.findLeader(pin);
      const int32_t together = sizes[a] + sizes[b];
      if (a != b && together <= largest) sizes[clusters.join(a, b)] = together;
    }
  }
  clusters.compress();
  return clusters;
}

Hypergraph contract(const Hypergraph& graph, const llvm::IntEqClasses& clusters) {
  Hypergraph result{std::vector<int32_t>(clusters.getNumClasses())};
  for (uint32_t vertex = 0; vertex < graph.sizes.size(); ++vertex) {
    result.sizes[clusters[vertex]] += graph.sizes[vertex];
  }
  NetBuilder nets(result);
  for (size_t net = 0; net < graph.pins.size(); ++net) {
    for (const uint32_t pin : graph.pins[net]) nets.pin(clusters[pin]);
    nets.endNet(graph.weights[net]);
  }
  return result;
}

}  // namespace

std::vector<uint32_t> cutInOrder(const Hypergraph& graph, uint32_t parts) {
  const int64_t total = std::accumulate(graph.sizes.begin(), graph.sizes.end(), int64_t{0});
  std::vector<uint32_t> partOf;
  int64_t before = 0;
  for (const int32_t size : graph.sizes) {
    partOf.push_back(before * parts / total);
    before += size;
  }
  return partOf;
}

bool isHopeless(const Hypergraph& graph, std::span<const uint32_t> partOf, uint32_t parts) {
  if (graph.pins.itemCount() < kPinsInAllTries) return false;
  const double cost = costOf(graph, partOf, parts);
  return cost > kHopelessCut * highestCostOf(graph) &&
         cost > 0.9 * costOf(graph, cutInOrder(graph, parts), parts);
}

std::vector<uint32_t> cutWithMetis(const Hypergraph& graph, uint32_t parts, int32_t capacity) {
  std::vector<uint32_t> plain = bestCut(graph, parts, capacity);
  if (graph.pins.size() == 0) return plain;
  const llvm::IntEqClasses clusters = busyClusters(graph, capacity / 6);
  if (clusters.getNumClasses() == graph.sizes.size()) return plain;

  const std::vector<uint32_t> coarse = bestCut(contract(graph, clusters), parts, capacity);
  std::vector<uint32_t> clustered(graph.sizes.size());
  std::vector<int64_t> filled(parts);
  for (uint32_t vertex = 0; vertex < clustered.size(); ++vertex) {
    clustered[vertex] = coarse[clusters[vertex]];
    filled[clustered[vertex]] += graph.sizes[vertex];
  }
  const bool fits = std::ranges::max(filled) <= capacity + capacity / 32;
  return fits && costOf(graph, clustered, parts) < costOf(graph, plain, parts) ? clustered : plain;
}

}  // namespace spk::mapping
