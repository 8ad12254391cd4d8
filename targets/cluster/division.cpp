// Neurons that short delays join form clumps, which no rank boundary may cross. The chips'
// partitioner then cuts a graph of clumps, which is coarsened and sampled to a bounded size.
#include "targets/cluster/division.h"

#include <numeric>
#include <optional>
#include <random>

#include "targets/mapping/hypergraph.h"

namespace spk::cluster {
namespace {

using sim::Tables;

/// Updating a neuron takes about as long as the spikes of this many synapses.
constexpr uint32_t kWorkOfNeuron = 8;
/// How far above the mean a rank's work may be, for the sake of rarer exchanges.
constexpr double kMostImbalance = 1.2;

/// Disjoint sets of neurons. Each is known by its first, which holds the work of all.
struct Clumps {
  Buffer<uint32_t> parents;
  Buffer<uint32_t> work;

  explicit Clumps(const Tables& tables)
      : parents(tables.neuronCount()), work(parents.size(), kWorkOfNeuron) {
    std::iota(parents.begin(), parents.end(), 0);
    forEachRow(tables, [&, code = tables.code()](uint32_t, uint32_t begin, uint32_t end) {
      for (uint32_t slot = begin; slot < end; ++slot) ++work[code.target(tables.routes[slot])];
    });
  }

  uint32_t find(uint32_t neuron) {
    while (parents[neuron] != neuron) neuron = parents[neuron] = parents[parents[neuron]];
    return neuron;
  }

  /// Returns the work of the two together.
  uint32_t join(uint32_t a, uint32_t b) {
    const auto [first, second] = std::minmax({find(a), find(b)});
    parents[second] = first;
    if (first != second) work[first] += std::exchange(work[second], 0);
    return work[first];
  }
};

struct Packing {
  std::vector<uint32_t> rankOf;
  double heaviest;
};

/// Gives each item, from the largest down, to the rank that has least.
Packing packEvenly(std::span<const int32_t> sizes, int ranks) {
  std::vector<uint32_t> order(sizes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](uint32_t item) { return sizes[item]; });
  std::vector<double> loads(ranks);
  std::vector<uint32_t> rankOf(sizes.size());
  for (const uint32_t item : order) {
    rankOf[item] = std::ranges::min_element(loads) - loads.begin();
    loads[rankOf[item]] += sizes[item];
  }
  return {std::move(rankOf), std::ranges::max(loads)};
}

class Chooser {
 public:
  Chooser(const Tables& tables, int ranks)
      : tables_(tables),
        ranks_(ranks),
        clumps_(tables),
        mean_(std::accumulate(clumps_.work.begin(), clumps_.work.end(), 0.0) / ranks),
        samples_(std::clamp<size_t>(tables.routes.size() / 32, 100'000, 1'000'000)) {}

  /// Doubles the delay that may cross ranks, for as long as the work can still be shared out.
  void clumpShortDelays(Console& console) {
    for (Tick below = 2; below < kNever; console.throwIfInterrupted()) {
      Clumps larger = clumps_;
      const std::optional<Tick> shortestLeft = join(larger, below);
      if (!shortestLeft || !canBeShared(larger)) return;
      clumps_ = std::move(larger);
      below = std::max(2 * below, *shortestLeft + 1);
    }
  }

  Buffer<uint32_t> cut() {
    mapping::Hypergraph graph;
    Buffer<uint32_t> owners = formVertices(graph.sizes);
    sampleNets(owners, graph);
    const auto capacity = static_cast<int32_t>(1.03 * mean_ / kWorkOfNeuron) + 1;
    std::vector<uint32_t> rankOf = mapping::cutWithMetis(graph, ranks_, capacity);

    std::vector<double> loads(ranks_);
    for (size_t vertex = 0; vertex < rankOf.size(); ++vertex)
      loads[rankOf[vertex]] += graph.sizes[vertex];
    if (std::ranges::max(loads) > kMostImbalance * capacity)
      rankOf = packEvenly(graph.sizes, ranks_).rankOf;
    for (uint32_t& owner : owners) owner = rankOf[owner];
    return owners;
  }

 private:
  /// Joins across delays below a bound, and returns the least of the others, unless a clump
  /// outgrows a rank.
  std::optional<Tick> join(Clumps& clumps, Tick below) const {
    Tick shortestLeft = kNever;
    bool fits = true;
    forEachRow(tables_, [&, code = tables_.code()](uint32_t sender, uint32_t begin, uint32_t end) {
      for (uint32_t slot = begin; slot < end && fits; ++slot) {
        if (const Tick delay = tables_.delayOf(slot); delay >= below) {
          shortestLeft = std::min(shortestLeft, delay);
        } else {
          fits = clumps.join(sender, code.target(tables_.routes[slot])) <= kMostImbalance * mean_;
        }
      }
    });
    return fits ? std::optional(shortestLeft) : std::nullopt;
  }

  /// Small clumps fill the gaps that the large ones leave.
  bool canBeShared(const Clumps& clumps) const {
    std::vector<int32_t> large;
    std::ranges::copy_if(clumps.work, std::back_inserter(large),
                         [&](uint32_t work) { return work > (kMostImbalance - 1) * mean_; });
    return packEvenly(large, ranks_).heaviest <= kMostImbalance * mean_;
  }

  /// Each vertex is enough consecutive clumps to get a few samples. Returns each neuron's.
  Buffer<uint32_t> formVertices(std::vector<int32_t>& sizes) {
    constexpr double kSamplesOfVertex = 8;
    const double enough = tables_.routes.size() + tables_.neuronCount() <= samples_
                              ? 1
                              : mean_ * ranks_ * kSamplesOfVertex / static_cast<double>(samples_);
    Buffer<uint32_t> vertexOf(tables_.neuronCount());
    for (uint32_t neuron = 0; neuron < vertexOf.size(); ++neuron) {
      if (const uint32_t first = clumps_.find(neuron); first != neuron) {
        vertexOf[neuron] = vertexOf[first];
        continue;
      }
      if (sizes.empty() || sizes.back() >= enough) sizes.push_back(0);
      sizes.back() += static_cast<int32_t>(clumps_.work[neuron]);
      vertexOf[neuron] = sizes.size() - 1;
    }
    for (int32_t& size : sizes) size = (size + kWorkOfNeuron / 2) / kWorkOfNeuron;
    return vertexOf;
  }

  void sampleNets(std::span<const uint32_t> vertexOf, mapping::Hypergraph& graph) const {
    const size_t longestGap = 2 * (tables_.routes.size() / samples_) + 1;
    std::minstd_rand gaps;
    std::vector<uint32_t> targets;
    size_t slot = 0;
    forEachRow(tables_, [&, code = tables_.code()](uint32_t sender, uint32_t, uint32_t end) {
      targets.clear();
      for (; slot < end; slot += 1 + gaps() % longestGap) {
        const uint32_t target = vertexOf[code.target(tables_.routes[slot])];
        if (target != vertexOf[sender]) targets.push_back(target);
      }
      if (targets.empty()) return;
      std::ranges::sort(targets);
      targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
      graph.pins.add(vertexOf[sender]);
      for (const uint32_t target : targets) graph.pins.add(target);
      graph.pins.endList();
      graph.weights.push_back(1);
    });
  }

  const Tables& tables_;
  int ranks_;
  Clumps clumps_;
  double mean_;     ///< A rank's work.
  size_t samples_;  ///< About this many synapses are shown to the partitioner.
};

}  // namespace

Buffer<uint32_t> chooseRanks(const Tables& tables, int ranks, Console& console) {
  Chooser chooser(tables, ranks);
  if (tables.learning.empty()) chooser.clumpShortDelays(console);
  return chooser.cut();
}

Division::Division(const Tables& tables, Buffer<uint32_t> ranksOfNeurons, int ranks)
    : rankOf(std::move(ranksOfNeurons)),
      localOf(rankOf.size()),
      members(ranks),
      synapses(ranks),
      hearsOthers(ranks) {
  for (uint32_t neuron = 0; neuron < rankOf.size(); ++neuron) {
    localOf[neuron] = NeuronId(members[rankOf[neuron]].size());
    members[rankOf[neuron]].push_back(NeuronId{neuron});
  }
  Tick least = tables.learning.empty() ? kNever : 1;
  forEachRow(tables, [&, code = tables.code()](uint32_t sender, uint32_t begin, uint32_t end) {
    for (uint32_t slot = begin, home = rankOf[sender]; slot < end; ++slot) {
      const uint32_t rank = rankOf[code.target(tables.routes[slot])];
      ++synapses[rank];
      hearsOthers[rank] |= rank != home;
      least = std::min(least, rank != home ? tables.delayOf(slot) : kNever);
    }
  });
  lookahead = least;
}

}  // namespace spk::cluster
