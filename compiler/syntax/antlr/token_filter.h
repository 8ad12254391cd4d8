// Everything about tokens that depends on their neighbours, so that the grammar needs no actions.
#pragma once

#include <memory>
#include <vector>

#include "antlr4-runtime.h"
#include "compiler/syntax/parser.h"

namespace spk {

using Tokens = std::vector<std::unique_ptr<antlr4::Token>>;

Span spanOf(const SourceFile& file, const antlr4::Token& token);

/// Whether tokens of this type are names or literals.
bool isAtom(size_t type);

/// Drops line ends that end no statement, turns keywords that are used as names into names, and
/// refuses stray characters, unmatched brackets and nesting that would exhaust the stack.
Tokens filterTokens(const SourceFile& file, Tokens tokens, Tests tests);

}  // namespace spk
