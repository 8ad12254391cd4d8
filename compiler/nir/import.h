// The two ways to use a NIR file: as a whole program, and as part of one. See docs/nir.md.
#pragma once

#include "compiler/eval/interpreter.h"
#include "compiler/nir/hdf5/tree.h"
#include "compiler/nir/request.h"
#include "compiler/passes/lower.h"

namespace spk::nir {

/// By its extension.
bool isNirFile(const std::filesystem::path& path);

/// The program has a group for each Input and each node that fires, with its lag.
Lowered importGraph(const std::filesystem::path& path, const Request& request,
                    Interpreter& interpreter);

/// For a file that has been read already.
Lowered importGraph(Tree file, const std::filesystem::path& path, const Request& request,
                    Interpreter& interpreter);

/// Adds the graph to the current circuit, fed by `inputs` for `steps` steps. Gives a record: the
/// step `start` at which the outputs begin, and a record `outputs` of neurons or observations.
Value addGraph(const std::filesystem::path& path, const Request& request, const Array& inputs,
               int64_t steps, Interpreter& interpreter);

}  // namespace spk::nir
