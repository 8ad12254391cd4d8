// The values of `param`s and of `--input`.
#pragma once

#include <filesystem>

#include "compiler/syntax/ast.h"
#include "compiler/values/value.h"

namespace spk {

Value paramFromText(const ast::Param& param, const std::string& text);
/// A `file` is taken to be in `folder`.
Value paramFromDefault(const ast::Param& param, const Value& value,
                       const std::filesystem::path& folder);
/// A string counts as the text of -D. A `file` may be given its data.
Value paramFromHost(const ast::Param& param, const Value& value);

/// A number, a list in JSON with or without its outer brackets, or the name of a file of numbers.
Value dataFromText(const std::string& text);

}  // namespace spk
