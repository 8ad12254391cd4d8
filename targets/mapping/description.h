// A chip's description in JSON: built in, with any keys replaced by `--chip FILE` or by an image.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/support/json.h"

namespace spk::mapping {

struct Description {
  struct Bounds {
    std::string_view key;  ///< Such as "core.compartments".
    double least;
    double most;
  };

  std::string_view chipName;
  /// Has every key. A number is whole if it is so here, and a list's items are like its first.
  nlohmann::json builtIn;
  /// Any other number is from 0 to 10^9.
  std::vector<Bounds> bounds;

  /// `builtIn`, with the keys that the text gives. A fault has its line if the text has a file.
  nlohmann::json parse(std::string_view text, const std::string& file = "") const;
  nlohmann::json load(const std::optional<std::filesystem::path>& file) const;
};

}  // namespace spk::mapping
