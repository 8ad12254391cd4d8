// The operators. Lists behave as Python's where Python defines the operator, and otherwise as
// arrays.
#pragma once

#include "compiler/syntax/ast.h"
#include "compiler/values/value.h"

namespace spk {

Value applyUnary(ast::Operator op, const Value& operand);
/// Every binary operator but `and` and `or`.
Value applyBinary(ast::Operator op, const Value& left, const Value& right);

/// Whether two values are the same throughout. Arrays and lists compare by their elements.
bool equal(const Value& a, const Value& b);
/// The place of the first item that is `equal` to this one.
std::optional<int64_t> indexOf(const Value& sequence, const Value& item);
/// The order of numbers, of strings, and of lists of those.
bool before(const Value& a, const Value& b);

}  // namespace spk
