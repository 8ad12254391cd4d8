// Files for tests. Tests run from the root of the checkout.
#pragma once

#include <gtest/gtest.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>

#include <filesystem>
#include <fstream>
#include <string_view>

namespace spk::testing {

/// Public data sets that are not part of the project.
inline const std::filesystem::path kSharedData = "../shared/data";

#define SKIP_WITHOUT_SHARED_DATA()                           \
  if (!std::filesystem::exists(::spk::testing::kSharedData)) \
  GTEST_SKIP() << ::spk::testing::kSharedData << " is absent"

/// A new folder that goes away with the test.
class ScratchFolder {
 public:
  ScratchFolder() {
    llvm::SmallString<128> path;
    EXPECT_FALSE(llvm::sys::fs::createUniqueDirectory("spk-test", path));
    path_ = path.c_str();
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path_); }

  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

  std::filesystem::path write(std::string_view name, std::string_view content) const {
    std::ofstream(path_ / name, std::ios::binary) << content;
    return path_ / name;
  }

 private:
  std::filesystem::path path_;
};

}  // namespace spk::testing
