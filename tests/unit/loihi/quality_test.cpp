// Cores and hops, on networks whose neurons come in shuffled order.
#include <set>

#include "tests/unit/loihi/compiling.h"

namespace spk::testing {
namespace {

using Edges = std::vector<std::pair<uint32_t, uint32_t>>;

Program shuffled(uint32_t neurons, const Edges& edges) {
  std::vector<uint32_t> order(neurons);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::mt19937_64(1));
  ProgramBuilder builder;
  builder.add({.reset = -100}, neurons);
  for (const auto& [from, to] : edges) builder.connect(order[from], order[to]);
  return builder.program;
}

/// Where each neuron is; the network must need no helpers.
std::vector<int> placesOf(const loihi::LoihiImage& image) {
  std::vector<int> places(image.map().chipNeurons);
  for (const loihi::Core& core : image.configuration().cores) {
    for (const auto [neuron, owner] : core.labels)
      places[neuron] = image.configuration().placeOf(core);
  }
  return places;
}

/// A sender has one message for each other core that it reaches.
double hopsOf(const Program& program, std::span<const int> places,
              std::span<const double> spikes = {}) {
  std::set<std::pair<uint32_t, int>> messages;
  for (const Synapse& synapse : program.network.synapses)
    messages.emplace(synapse.pre, places[synapse.post]);
  const mapping::Board board = loihi::Chip::from({}).board;
  double hops = 0;
  for (const auto& [sender, place] : messages) {
    const auto from = board.tileOf(places[sender]);
    const auto to = board.tileOf(place);
    hops += (spikes.empty() ? 1 : spikes[sender]) * (abs(from.x - to.x) + abs(from.y - to.y));
  }
  return hops;
}

void expectGoodMapping(const Program& program) {
  const size_t neurons = program.network.neurons.size();
  const auto image = compileFor(program);
  EXPECT_LE(image->summary().cores, 1.15 * std::ceil(neurons / 1024.0));
  std::vector<int> inOrder(neurons);
  for (size_t id = 0; id < neurons; ++id) inOrder[id] = id / 1024;
  EXPECT_LE(hopsOf(program, placesOf(*image)), hopsOf(program, inOrder) / 4);
}

Edges mesh(uint32_t side) {
  Edges edges;
  for (uint32_t id = 0; id < side * side; ++id) {
    if (id % side > 0) edges.insert(edges.end(), {{id, id - 1}, {id - 1, id}});
    if (id >= side) edges.insert(edges.end(), {{id, id - side}, {id - side, id}});
  }
  return edges;
}

TEST(Quality, Mesh) { expectGoodMapping(shuffled(130 * 130, mesh(130))); }

TEST(Quality, Layers) {
  constexpr uint32_t kWidth = 800;
  std::mt19937_64 random(1);
  Edges edges;
  for (uint32_t id = kWidth; id < 20 * kWidth; ++id) {
    for (int count = 0; count < 10; ++count)
      edges.emplace_back((id / kWidth - 1) * kWidth + random() % kWidth, id);
  }
  expectGoodMapping(shuffled(20 * kWidth, edges));
}

TEST(Quality, ARandomNetworkThatIsShortOfOutputAxons) {
  // On k cores, each has 250 · (1 − e^(−50/k)) axons and 250 / k probes. From k = 16, that is 256.
  std::mt19937_64 random(1);
  Edges edges;
  for (uint32_t id = 0; id < 250 * 50; ++id) edges.emplace_back(id / 50, random() % 250);
  const auto image = compileFor(shuffled(250, edges), R"({"core": {"outputAxons": 256,
      "compartments": 64, "synapseWords": 1024}})",
                                {.recordAll = true});
  EXPECT_LE(image->summary().cores, 24);
}

TEST(Quality, AProfileKeepsBusyNeuronsAwayFromTheCut) {
  const Program program = shuffled(100 * 100, mesh(100));
  std::vector<double> spikes(100 * 100, 1);
  for (size_t id = 0; id < spikes.size(); id += 12) spikes[id] = 200;
  const double blind = hopsOf(program, placesOf(*compileFor(program)), spikes);
  EXPECT_LT(hopsOf(program, placesOf(*compileFor(program, "", {.spikeCounts = spikes})), spikes),
            blind / 2);
}

}  // namespace
}  // namespace spk::testing
