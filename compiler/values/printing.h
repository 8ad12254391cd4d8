#pragma once

#include <llvm/Support/raw_ostream.h>

#include "compiler/values/value.h"

namespace spk {

/// As it would be written in source. With a `limit`, longer sequences show only their two ends.
std::string toText(const Value& value, int64_t limit = 0);
void writeText(const Value& value, llvm::raw_ostream& out, int64_t limit = 0);

/// Throws an Error for a value that is not data, such as a function.
void writeJson(const Value& value, llvm::raw_ostream& out);

/// Objects become records. Throws an Error, located in `file`, for text that is not JSON.
Value parseJson(std::string_view text, const std::string& file);

}  // namespace spk
