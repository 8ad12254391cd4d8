// Cutting a set of neurons into parts of bounded size, with few messages between them.
#pragma once

#include <utility>
#include <vector>

#include "targets/mapping/lists.h"

namespace spk::mapping {

/// A net joins a sender and its targets. It costs its weight for each part it spans beyond one.
struct Hypergraph {
  std::vector<int32_t> sizes;  ///< Of each vertex. Their sum fits 30 bits.
  Lists<uint32_t> pins;        ///< Of each net: two or more distinct vertices, any sender first.
  std::vector<float> weights;  ///< Of each net.
};

/// Adds nets to a graph that has all its vertices, without repeated pins or nets of a single one.
class NetBuilder {
 public:
  explicit NetBuilder(Hypergraph& graph) : graph_(graph), lastNet_(graph.sizes.size()) {}

  void pin(uint32_t vertex) {
    if (std::exchange(lastNet_[vertex], net_) != net_) pins_.push_back(vertex);
  }
  void endNet(float weight) {
    if (pins_.size() > 1) {
      for (const uint32_t vertex : pins_) graph_.pins.add(vertex);
      graph_.pins.endList();
      graph_.weights.push_back(weight);
    }
    pins_.clear();
    ++net_;
  }

 private:
  Hypergraph& graph_;
  std::vector<uint32_t> lastNet_;
  std::vector<uint32_t> pins_;
  uint32_t net_ = 1;
};

/// Equal parts of consecutive vertices.
std::vector<uint32_t> cutInOrder(const Hypergraph& graph, uint32_t parts);

/// Whether the graph takes METIS seconds, for a cut that is poor and little better than
/// `cutInOrder`, as all are in a random graph.
bool isHopeless(const Hypergraph& graph, std::span<const uint32_t> partOf, uint32_t parts);

/// A part for each vertex, from METIS. Parts with near numbers tend to be near in the graph, and
/// their sizes come close to staying within `capacity`.
std::vector<uint32_t> cutWithMetis(const Hypergraph& graph, uint32_t parts, int32_t capacity);

/// Moves vertices between parts, to lower the nets' cost and any excess over `capacity`.
void refine(const Hypergraph& graph, std::span<uint32_t> partOf, uint32_t parts, int32_t capacity);

}  // namespace spk::mapping
