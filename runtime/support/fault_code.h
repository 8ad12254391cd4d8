#pragma once

#include "runtime/support/error.h"

namespace spk {

/// "syntax", "name"…, as a message ends with it.
const char* codeOf(Fault fault);

}  // namespace spk
