#pragma once

#include "SpkParser.h"
#include "compiler/syntax/ast.h"

namespace spk {

/// Turns ANTLR's parse tree into spk's syntax tree.
std::unique_ptr<ast::Function> buildTree(const SourceFile& file,
                                         SpkParser::ProgramContext& program);

}  // namespace spk
