#pragma once

#include <algorithm>
#include <memory>

#include "compiler/syntax/ast.h"

namespace spk {

enum class Tests { Keep, Skip };

/// The file as a function without parameters. Throws an Error at the first fault.
std::unique_ptr<ast::Function> parse(const SourceFile& file, Tests tests);

struct Token {
  Span span;
  bool isOperand;  ///< A name or a literal.
};

/// The tokens that the parser sees.
std::vector<Token> tokensOf(const SourceFile& file);

inline bool isOneOf(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

}  // namespace spk
