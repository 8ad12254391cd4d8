// A node-link file as it is written, before Fugu's rules make a network of it.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "compiler/readers/text_file.h"
#include "runtime/network/manifest.h"

namespace spk {

/// The graph attribute that marks a file from `writeNodeLink`, and its value.
constexpr std::string_view kNodeLinkVersionKey = "spk_version";
constexpr int kNodeLinkVersion = 1;

struct NodeLinkGraph {
  /// What a link's weight or delay is if the file does not give it.
  static constexpr double kNoWeight = NAN;
  static constexpr Tick kNoDelay = 0;

  struct Stimulus {
    NeuronId node;
    std::vector<Tick> times;
  };

  std::vector<std::string> ids;
  Buffer<Neuron> nodes;
  Buffer<Synapse> links;
  std::vector<Stimulus> stimuli;
  bool multigraph = false;
  bool writtenBySpk = false;
};

/// Checks every value, so that the result always makes a network.
NodeLinkGraph parseNodeLink(const TextFile& file);

/// As `readNodeLink` gives it. Messages call the graph `name`.
Program programOf(NodeLinkGraph graph, const std::string& name);

}  // namespace spk
