// A host such as Python may give a `file` param the data itself. Each reader then gives what it
// would have given for a file of that content.
#pragma once

#include "compiler/readers/graph_file.h"
#include "compiler/readers/table.h"
#include "compiler/values/value.h"

namespace spk {

/// `data` is a record of columns.
Value givenTable(const Value& data, const TableRequest& request);

/// `data` is a record as `read_graph` gives it.
GraphFile givenGraph(const Value& data, const GraphRequest& request);

}  // namespace spk
