// Anneals a partition under the true cost, which is the number of messages: METIS saw only edges.
// Its work is bounded by a multiple of the pins.
#include <algorithm>

#include "targets/mapping/annealing.h"
#include "targets/mapping/hypergraph.h"

namespace spk::mapping {
namespace {

constexpr int kRounds = 32;
constexpr int kTriesInVisit = 8;            ///< While a net's surroundings are in the cache.
constexpr double kFirstTemperature = 0.55;  ///< In typical nets.
constexpr double kLastTemperature = 0.1;
constexpr double kWorkForCutNet = 20'000;
constexpr double kWorkForPin = 8;
constexpr double kWorkForAny = 3e7;

class Refiner {
 public:
  Refiner(const Hypergraph& graph, std::span<uint32_t> partOf, uint32_t parts, int32_t capacity)
      : graph_(graph), partOf_(partOf), capacity_(capacity), filled_(parts) {
    std::vector<uint32_t> netOfPin;
    for (uint32_t net = 0; net < graph.pins.size(); ++net) {
      netOfPin.insert(netOfPin.end(), graph.pins[net].size(), net);
      nets_.push_back({graph.pins.startOf(net), 0, graph.weights[net]});
    }
    const uint32_t* pins = graph.pins[0].data();
    netsOf_ = Lists<uint32_t>::group(netOfPin.size(), partOf.size(),
                                     [&](uint32_t pin) { return pins[pin]; });
    spans_.resize(netOfPin.size());
    for (uint32_t vertex = 0; vertex < partOf.size(); ++vertex) {
      filled_[partOf[vertex]] += graph.sizes[vertex];
      for (uint32_t& net : netsOf_[vertex]) join(net = netOfPin[net], partOf[vertex]);
    }
  }

  void run() {
    if (cut_.empty()) return;
    std::vector<float> weights;
    weights.reserve(cut_.size());
    for (const uint32_t net : cut_) weights.push_back(nets_[net].weight);
    const auto median = weights.begin() + std::ssize(weights) / 2;
    std::ranges::nth_element(weights, median);
    const double typicalSize =
        std::accumulate(filled_.begin(), filled_.end(), 0.0) / partOf_.size();
    excessCost_ = 8 * *median / typicalSize;

    const double budget =
        std::min(kWorkForCutNet * cut_.size(), kWorkForAny + kWorkForPin * spans_.size());
    for (int round = 0; round <= kRounds; ++round) {
      const double cooled = static_cast<double>(round) / kRounds;
      const double temperature = std::lerp(kFirstTemperature, kLastTemperature, cooled) * *median;
      for (work_ = 0; work_ < budget / kRounds && !cut_.empty();) {
        tryMove(round == kRounds ? 0 : temperature);
      }
    }
  }

 private:
  /// How many of a net's pins one part holds.
  struct Span {
    uint32_t part;
    uint32_t pins;
  };
  struct Net {
    uint32_t firstSpan;
    uint32_t spans;
    float weight;
    uint32_t placeInCut = 0;
  };

  std::span<Span> spansOf(uint32_t net) {
    return {&spans_[nets_[net].firstSpan], nets_[net].spans};
  }

  void join(uint32_t id, uint32_t part) {
    for (Span& span : spansOf(id)) {
      if (span.part == part) return static_cast<void>(++span.pins);
    }
    Net& net = nets_[id];
    spans_[net.firstSpan + net.spans++] = {part, 1};
    if (net.spans != 2) return;
    net.placeInCut = cut_.size();
    cut_.push_back(id);
  }

  void leave(uint32_t id, uint32_t part) {
    const std::span<Span> spans = spansOf(id);
    Span& span = *std::ranges::find(spans, part, &Span::part);
    if (--span.pins > 0) return;
    span = spans.back();
    if (--nets_[id].spans != 1) return;
    nets_[cut_.back()].placeInCut = nets_[id].placeInCut;
    cut_[nets_[id].placeInCut] = cut_.back();
    cut_.pop_back();
  }

  /// Offers one pin of a cut net to another of the net's parts.
  void tryMove(double temperature) {
    work_ += 2;
    if (++cursor_ / kTriesInVisit >= cut_.size()) cursor_ = 0;
    const uint32_t net = cut_[cursor_ / kTriesInVisit];
    const uint32_t vertex = graph_.pins[net][dice_.below(graph_.pins[net].size())];
    const uint32_t from = partOf_[vertex];
    const std::span<const Span> spans = spansOf(net);
    uint32_t to = spans[dice_.below(spans.size() - 1)].part;
    if (to == from) to = spans.back().part;

    const int32_t size = graph_.sizes[vertex];
    const auto excess = [&](int64_t filled) { return std::max<int64_t>(filled - capacity_, 0); };
    const int64_t moreExcess = excess(filled_[to] + size) - excess(filled_[to]) +
                               excess(filled_[from] - size) - excess(filled_[from]);
    if (moreExcess > 0) return;
    if (!dice_.accepts(riseOf(vertex, from, to) + excessCost_ * moreExcess, temperature)) return;
    for (const uint32_t id : netsOf_[vertex]) {
      leave(id, from);
      join(id, to);
    }
    filled_[from] -= size;
    filled_[to] += size;
    partOf_[vertex] = to;
  }

  double riseOf(uint32_t vertex, uint32_t from, uint32_t to) {
    double rise = 0;
    for (const uint32_t net : netsOf_[vertex]) {
      int change = 1;
      for (const auto [part, pins] : spansOf(net))
        change -= part == to || (part == from && pins == 1);
      rise += change * nets_[net].weight;
      work_ += nets_[net].spans;
    }
    return rise;
  }

  const Hypergraph& graph_;
  std::span<uint32_t> partOf_;
  int64_t capacity_;
  std::vector<int64_t> filled_;
  Lists<uint32_t> netsOf_;
  std::vector<Net> nets_;
  Buffer<Span> spans_;
  std::vector<uint32_t> cut_;  ///< The nets that span several parts.
  size_t cursor_ = 0;
  double excessCost_ = 0;
  int64_t work_ = 0;
  Dice dice_;
};

}  // namespace

void refine(const Hypergraph& graph, std::span<uint32_t> partOf, uint32_t parts, int32_t capacity) {
  if (graph.pins.size() > 0) Refiner(graph, partOf, parts, capacity).run();
}

}  // namespace spk::mapping
