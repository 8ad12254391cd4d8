#pragma once

#include <gmock/gmock.h>

#include "runtime/support/error.h"

namespace spk::testing {

/// "line: message" of the Error that `work` throws, or "" if it throws none.
template <typename Work>
std::string errorFrom(Work work) {
  try {
    work();
  } catch (const Error& error) {
    return fmt::format("{}: {}", error.where().line, error.what());
  }
  return "";
}

}  // namespace spk::testing
