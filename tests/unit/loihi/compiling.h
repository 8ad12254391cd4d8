// Compiling for Loihi in a test.
#pragma once

#include <gmock/gmock.h>

#include "targets/loihi/image.h"
#include "tests/unit/mapping/errors.h"
#include "tests/unit/mapping/same_spikes.h"
#include "tests/unit/test_files.h"

namespace spk::testing {

/// `chip` is a description's text.
inline std::unique_ptr<loihi::LoihiImage> compileFor(const Program& program,
                                                     std::string_view chip = "",
                                                     TargetOptions options = {}) {
  std::optional<ScratchFolder> folder;
  if (!chip.empty()) options.chip = folder.emplace().write("chip.json", chip);
  Console console;
  return loihi::LoihiImage::compile(program, options, console);
}

/// Compiles a program, and holds each of its spikes and voltages to the reference simulator's.
inline std::unique_ptr<loihi::LoihiImage> expectExact(const Program& program,
                                                      std::string_view chip = "") {
  auto image = compileFor(program, chip);
  EXPECT_GT(expectSameSpikes(program, *image->boot(1), 0), inputSpikes(program).size());
  return image;
}

}  // namespace spk::testing
