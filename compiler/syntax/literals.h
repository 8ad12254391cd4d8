// The values of tokens. Each function throws a located Error for one that has none.
#pragma once

#include "compiler/syntax/ast.h"

namespace spk {

int64_t integerAt(Span span);
double floatAt(Span span);
/// Without its quotes and escapes.
std::string stringAt(Span span);
Coding codingAt(Span span);
ast::Param::Type paramTypeAt(Span span);

}  // namespace spk
