// Compiling for the tests of the lowering and the image.
#pragma once

#include <gmock/gmock.h>

#include "targets/truenorth/target.h"
#include "tests/unit/mapping/same_spikes.h"
#include "tests/unit/test_files.h"

namespace spk::truenorth {

using testing::ProgramBuilder;

inline std::unique_ptr<Image> compile(const Program& program, const TargetOptions& options = {}) {
  Console console;
  return target().compile(program, options, console);
}

inline void watch(Program& program, uint32_t first, uint32_t count = 1) {
  Probe& probe = program.manifest.probes.emplace_back(Probe{.type = {.shape = {count}}});
  for (uint32_t i = 0; i < count; ++i) probe.taps.push_back({NeuronId{first + i}, i});
}

/// The error as a user would see it, or "" if there is none.
inline std::string errorOf(llvm::function_ref<void()> action) {
  try {
    action();
  } catch (const Error& error) {
    return error.render();
  }
  return "";
}

}  // namespace spk::truenorth
