#pragma once

#include "compiler/scaffold/circuit.h"

namespace spk {

/// The input, population or brick call at the top level that a group is part of.
std::string_view topLevelNameOf(const Group& group);

/// For the page: the top level's `nodes` and `edges`, and the whole scaffold as `text`.
Value scaffoldGraphOf(const Circuit& circuit, const Program& program);

}  // namespace spk
