#pragma once

#include "compiler/values/value.h"

namespace spk {

class Interpreter;

/// `object.name`
Value memberOf(Interpreter& interpreter, const Value& object, const std::string& name);

}  // namespace spk
