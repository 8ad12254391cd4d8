// The shapes of all nodes, and the matrices of those that are linear and have no memory.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "compiler/nir/graph.h"

namespace spk::nir {

/// Sets each node's `in` and `out`, and checks every edge and limit. An edge needs only equal
/// sizes, since exporters disagree about axes of length 1.
void inferShapes(Graph& graph);

/// For Affine, Linear, a convolution or a pooling: the entries of a row, padding included.
double reachOf(const Node& node);

struct Entry {
  uint32_t column;
  double weight;
};
using RowVisitor = llvm::function_ref<void(std::span<const Entry> entries, double bias)>;

/// For the same nodes: visits each element of the output in turn.
void forEachRow(const Node& node, RowVisitor visit);

}  // namespace spk::nir
