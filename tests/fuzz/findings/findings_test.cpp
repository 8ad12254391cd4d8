// Each folder here holds inputs on which the fuzzer's target of that name once failed.
#include <gtest/gtest.h>

#include "runtime/support/files.h"
#include "runtime/support/stack.h"
#include "tests/fuzz/targets.h"

namespace spk::fuzz {
namespace {

TEST(Fuzzing, SeedsAndFindingsAreTakenOrRefused) {
  namespace fs = std::filesystem;
  runOnLargeStack([] {
    for (const FuzzTarget& target : fuzzTargets()) {
      std::vector<fs::path> folders = target.seeds();
      const fs::path findings = fs::path("tests/fuzz/findings") / target.name;
      if (fs::exists(findings)) folders.push_back(findings);
      for (const fs::path& folder : folders) {
        for (const fs::path& file : fs::recursive_directory_iterator(folder)) {
          if (fs::is_directory(file)) continue;
          EXPECT_NO_THROW(target.feed(readFile(file)->getBuffer())) << file;
        }
      }
    }
  });
}

}  // namespace
}  // namespace spk::fuzz
