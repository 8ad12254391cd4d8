// IBM TrueNorth. docs/truenorth.md says how it works.
#pragma once

#include "runtime/session/target.h"

namespace spk::truenorth {

const Target& target();

}  // namespace spk::truenorth
