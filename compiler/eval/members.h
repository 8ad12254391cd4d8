#pragma once

#include "compiler/values/value.h"

namespace spk {

class Interpreter;

/// `object.name`
Value memberOf(Interpreter& interpreter, const Value& object, std::string_view name);

}  // namespace spk
