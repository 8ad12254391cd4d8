#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "compiler/scaffold/cost.h"
#include "runtime/session/target.h"

namespace spk {

struct Options {
  std::map<std::string, std::string> defines;  ///< -D: the text of each value.
  /// Where `import a.b` looks for a/b.spk, after the importing file's folder.
  std::vector<std::filesystem::path> libraryFolders;
  std::filesystem::path stdlib;  ///< Holds what `import std.…` finds.
  Objective objective = Objective::Neurons;
  bool optimize = false;     ///< -O
  bool keepsSource = false;  ///< Whether the circuit and the flat network outlive compiling.
  /// Whether every neuron and every signal between bricks is wanted. It overrides -O.
  bool inspects = false;
  bool checks = false;  ///< --check. It needs `inspects`.

  /// For `run` and `load`. Without a target, they are an error.
  const Target* target = nullptr;
  TargetOptions targetOptions;
  uint64_t seed = 0;
  int threads = 1;
};

}  // namespace spk
