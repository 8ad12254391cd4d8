// Vertices that an edge list calls by name.
#pragma once

#include "compiler/readers/graph_formats.h"
#include "compiler/readers/layout.h"

namespace spk {

/// Numbers the names in order of first appearance, and gives the graph its edges' ends. Throws for
/// a name that looks like a slip, and for a first row that may be a title.
void takeNames(GraphFile& graph, const Layout& layout, const Columns& read,
               const EdgeColumns& columns);

}  // namespace spk
