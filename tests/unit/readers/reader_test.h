// What the readers' tests share.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <variant>
#include <vector>

#include "runtime/support/error.h"
#include "tests/unit/test_files.h"

namespace spk::testing {

using Reals = std::vector<double>;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class ReaderTest : public ::testing::Test {
 protected:
  std::filesystem::path file(std::string_view content) const { return folder_.write("f", content); }

 private:
  ScratchFolder folder_;
};

/// "line:column: message" and then the full text, or "accepted".
template <typename Read>
std::string refusalOf(Read read) {
  try {
    read();
    return "accepted";
  } catch (const Error& error) {
    EXPECT_TRUE(error.located()) << error.what();
    return fmt::format("{}:{}: {}\n{}", error.where().line, error.where().column, error.what(),
                       error.render());
  }
}

/// A file, and a part of what `refusalOf` must give for it.
struct BadFile {
  std::string content;
  std::string refusal;
};

/// The values of a variant of arrays, or nothing if they are strings.
template <typename Variant>
Reals realsOf(const Variant& values) {
  if (const auto* integers = std::get_if<0>(&values)) return {integers->begin(), integers->end()};
  if (const auto* reals = std::get_if<1>(&values)) return {reals->begin(), reals->end()};
  return {};
}

}  // namespace spk::testing
