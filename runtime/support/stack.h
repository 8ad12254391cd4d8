// Users' programs recurse, and so does the code that evaluates them.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

namespace spk {

/// Runs `work` on a stack that is large enough for any reasonable program, and passes on what it
/// throws.
void runOnLargeStack(llvm::function_ref<void()> work);

/// Throws an Error if little of that stack is left.
void checkStack();

}  // namespace spk
