// What the columns of an edge list mean, by their headings or else by their order.
#pragma once

#include "compiler/readers/graph_formats.h"
#include "compiler/readers/layout.h"

namespace spk {

/// Whether the cells are known headings for both ends of an edge.
bool namesEdgeColumns(const Cells& cells);

/// Throws if the rows are no edges, or it is unclear which column holds their lengths.
EdgeColumns edgeColumnsOf(const Layout& layout);

/// From attributes as NetworkX writes them, such as {'weight': 3}.
NumberBuffer lengthsIn(const TextFile& file, llvm::ArrayRef<std::string_view> dictionaries);

}  // namespace spk
