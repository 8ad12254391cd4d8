// Cutting a set of neurons into parts of bounded size, with few messages between them.
#pragma once

#include <vector>

#include "targets/mapping/lists.h"

namespace spk::mapping {

/// A net joins a sender and its targets. It costs its weight for each part it spans beyond one.
struct Hypergraph {
  std::vector<int32_t> sizes;  ///< Of each vertex. Their sum fits 30 bits.
  Lists<uint32_t> pins;        ///< Of each net: two or more distinct vertices, any sender first.
  std::vector<float> weights;  ///< Of each net.
};

/// A part for each vertex, from METIS. Parts with near numbers tend to be near in the graph, and
/// their sizes come close to staying within `capacity`.
std::vector<uint32_t> cutWithMetis(const Hypergraph& graph, uint32_t parts, int32_t capacity);

/// Moves vertices between parts, to lower the nets' cost and any excess over `capacity`.
void refine(const Hypergraph& graph, std::span<uint32_t> partOf, uint32_t parts, int32_t capacity);

}  // namespace spk::mapping
