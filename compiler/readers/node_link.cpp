// Applies Fugu's rules to a node-link graph.
#include "compiler/readers/node_link.h"

#include <algorithm>

#include "compiler/readers/node_link_graph.h"

namespace spk {
namespace {

/// As in NetworkX, a second link between two nodes sets the attributes that it gives on the first.
void overwriteParallelLinks(Buffer<Synapse>& links, size_t nodes) {
  if (!std::ranges::is_sorted(links, {}, &Synapse::pre)) {
    std::ranges::stable_sort(links, {}, &Synapse::pre);
  }
  std::vector<size_t> latestInto(nodes);
  size_t kept = 0;
  for (const Synapse link : links) {
    Synapse& earlier = links[latestInto[link.post]];
    if (kept > 0 && earlier.pre == link.pre && earlier.post == link.post) {
      if (!std::isnan(link.weight)) earlier.weight = link.weight;
      if (link.delay != NodeLinkGraph::kNoDelay) earlier.delay = link.delay;
    } else {
      latestInto[link.post] = kept;
      links[kept++] = link;
    }
  }
  links.resize(kept);
}

void moveInputsFirst(NodeLinkGraph& graph) {
  const size_t count = graph.nodes.size();
  std::vector<NeuronId> moved(count);
  Buffer<Neuron> nodes(count);
  std::vector<std::string> ids(count);
  uint32_t nextInput = 0;
  uint32_t nextOther = graph.stimuli.size();
  for (size_t i = 0; i < count; ++i) {
    moved[i] = NeuronId{graph.nodes[i].isInput ? nextInput++ : nextOther++};
    nodes[moved[i]] = graph.nodes[i];
    ids[moved[i]] = std::move(graph.ids[i]);
  }
  graph.nodes = std::move(nodes);
  graph.ids = std::move(ids);
  for (Synapse& link : graph.links)
    link = {moved[link.pre], moved[link.post], link.weight, link.delay};
  for (NodeLinkGraph::Stimulus& stimulus : graph.stimuli) stimulus.node = moved[stimulus.node];
}

Input inputOf(NodeLinkGraph::Stimulus& stimulus, const std::string& name) {
  std::vector<Tick>& times = stimulus.times;
  std::ranges::sort(times);
  times.erase(std::unique(times.begin(), times.end()), times.end());

  Input input{.name = name, .first = stimulus.node, .windowed = false};
  input.type.freeSteps = times.empty() ? 1 : times.back() + 1;
  std::vector<Spike>& train = input.trains.emplace_back();
  for (const Tick time : times) train.push_back({time, stimulus.node});
  return input;
}

}  // namespace

Program programOf(NodeLinkGraph graph, const std::string& name) {
  if (!graph.multigraph) overwriteParallelLinks(graph.links, graph.nodes.size());
  for (Synapse& link : graph.links) {
    if (std::isnan(link.weight)) link.weight = 1;
    if (link.delay == NodeLinkGraph::kNoDelay) link.delay = 1;
  }
  if (!graph.writtenBySpk && !graph.stimuli.empty()) moveInputsFirst(graph);

  Program program;
  Manifest& manifest = program.manifest;
  for (NodeLinkGraph::Stimulus& stimulus : graph.stimuli) {
    manifest.inputs.push_back(inputOf(stimulus, graph.ids[stimulus.node]));
  }
  const auto driven = std::ranges::find_if(graph.nodes, &Neuron::drivesItself);
  if (driven != graph.nodes.end()) {
    manifest.selfDriven = static_cast<NeuronId>(driven - graph.nodes.begin());
  }
  const auto count = static_cast<uint32_t>(graph.nodes.size());
  manifest.origins.locations.push_back({name});
  manifest.origins.groups.push_back(
      {.shape = {count}, .count = count, .labels = std::move(graph.ids)});
  program.network.neurons = std::move(graph.nodes);
  program.network.synapses = std::move(graph.links);
  program.network.synapseSpans.push_back({});
  return program;
}

Program readNodeLink(const std::filesystem::path& path) {
  return programOf(parseNodeLink(TextFile(path)), path.string());
}

}  // namespace spk
