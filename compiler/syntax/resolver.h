// Ties each name to a slot, a capture or a built-in before anything runs.
#pragma once

#include <string>
#include <vector>

#include "compiler/syntax/ast.h"

namespace spk {

/// A name that is no variable resolves to its position in `builtins`. Throws a located Error for
/// an unknown name, and for whatever else is wrong on every path through the program.
void resolve(ast::Function& file, const std::vector<std::string>& builtins);

}  // namespace spk
