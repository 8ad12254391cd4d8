// A NetworkX graph with Fugu's attributes, read where it lies.
#pragma once

#include "runtime/network/manifest.h"
#include "tools/python/values.h"

namespace spk::python {

/// As `readNodeLink` would give it from the graph's file.
Program programOfGraph(py::handle graph);

/// By the rules of Fugu's own simulator: the inputs are those in the set, and every unknown
/// attribute is a label. Each neuron's `identity` is its node's position in the graph.
Program programOfFuguGraph(py::handle graph, py::handle inputs);

}  // namespace spk::python
