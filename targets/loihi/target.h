// Intel's Loihi 1. docs/loihi.md describes the image and the emulator.
#pragma once

#include "runtime/session/target.h"

namespace spk::loihi {

const Target& target();

}  // namespace spk::loihi
