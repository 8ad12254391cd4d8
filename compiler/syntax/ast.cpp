#include "compiler/syntax/ast.h"

#include <algorithm>
#include <array>

namespace spk::ast {
namespace {

constexpr std::array<std::string_view, static_cast<size_t>(Operator::Invert) + 1> kSpellings = {
    "+",  "-",  "*", "/",  "//", "%",  "**", "@",      "<<",  ">>", "&",   "|", "^",
    "==", "!=", "<", "<=", ">",  ">=", "in", "not in", "and", "or", "not", "~"};

}  // namespace

std::string_view spellingOf(Operator op) { return kSpellings.at(static_cast<size_t>(op)); }

Operator operatorSpelled(std::string_view spelling) {
  return static_cast<Operator>(std::ranges::find(kSpellings, spelling) - kSpellings.begin());
}

Block returning(ExprPtr value) {
  Block block;
  const Span span = value->span;
  block.statements.push_back({span, Return{std::move(value)}});
  return block;
}

ExprPtr makeReadout(Span span, ExprPtr value) {
  auto function = std::make_unique<Function>();
  function->kind = Function::Kind::Readout;
  function->name = "readout";
  function->span = value->span;
  function->body = returning(std::move(value));
  return makeExpr(span, Readout{std::move(function)});
}

}  // namespace spk::ast
