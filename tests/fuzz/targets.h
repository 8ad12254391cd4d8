// What the fuzzer feeds: each parser, and what then runs on its result.
#pragma once

#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

namespace spk::fuzz {

struct FuzzTarget {
  std::string_view name;
  /// It returns whether the input is taken or gets an Error. Anything else is a fault. It must run
  /// inside `runOnLargeStack`, from the root of the checkout.
  void (*feed)(std::string_view bytes);
  /// Folders of sound inputs.
  std::vector<std::filesystem::path> (*seeds)();
};

std::span<const FuzzTarget> fuzzTargets();

}  // namespace spk::fuzz
