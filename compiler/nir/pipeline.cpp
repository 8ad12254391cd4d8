#include <algorithm>
#include <utility>

#include "compiler/nir/model.h"

namespace spk::nir {
namespace {

/// All the synapses from one layer to another.
struct Link {
  uint32_t from;
  uint32_t to;
  Tick delay;  ///< The shortest that NIR gives them.

  bool closesLoop() const { return from > to; }
};

/// In order of `to`. A layer's synapses to itself are left out, as no lag can help them.
std::vector<Link> linksOf(const Model& model) {
  std::vector<Link> links;
  std::vector<Tick> shortest;
  for (uint32_t to = 0; to < model.layers.size(); ++to) {
    shortest.assign(model.layers.size() + 1, kNever);
    for (const Term& term : model.layers[to].drive.terms) {
      Tick& delay = shortest[model.layerOf[term.sender]];
      delay = std::min<Tick>(delay, term.delay);
    }
    for (uint32_t from = 0; from < model.layers.size(); ++from) {
      if (from != to && shortest[from] != kNever) links.push_back({from, to, shortest[from]});
    }
  }
  return links;
}

Tick lagNeededBy(const Link& link, const Model& model) {
  return model.layers[link.from].lag + 1 - link.delay;
}

/// Longest paths, by Bellman and Ford. Returns whether they settled within so many rounds.
bool setLags(Model& model, const std::vector<Link>& links, int64_t rounds) {
  for (Layer& layer : model.layers) layer.lag = layer.isInput() ? 0 : 1;
  for (bool changed = true; std::exchange(changed, false);) {
    if (rounds-- == 0) return false;
    for (const Link& link : links) {
      Tick& lag = model.layers[link.to].lag;
      changed |= lag < lagNeededBy(link, model);
      lag = std::max(lag, lagNeededBy(link, model));
    }
  }
  return true;
}

}  // namespace

void pipeline(Model& model, const Location& where, Console& console) {
  std::vector<Link> links = linksOf(model);
  std::vector<Link> closing;
  std::ranges::copy_if(links, std::back_inserter(closing), &Link::closesLoop);
  if (setLags(model, links, std::min(closing.size(), model.layers.size()) + 2)) return;

  std::erase_if(links, [](const Link& link) { return link.closesLoop(); });
  setLags(model, links, 2);
  for (const Link& link : closing) {
    const Tick late = lagNeededBy(link, model) - model.layers[link.to].lag;
    if (late <= 0) continue;
    console.warn({where, fmt::format("a loop takes a step for each of its spiking nodes, so spikes "
                                     "take {} steps from '{}' back to '{}'",
                                     link.delay + late, model.layers[link.from].name,
                                     model.layers[link.to].name)});
  }
}

}  // namespace spk::nir
