#include "runtime/support/parallel.h"

#include <gtest/gtest.h>

#include <stdexcept>
#include <string>

namespace spk {
namespace {

constexpr size_t kSize = 5 * kStretch + 7;

TEST(BulkLoops, AppendInOrder) {
  Buffer<size_t> thirds = {0};
  const auto isKept = [](size_t i) { return i % 3 == 2; };
  appendEach(thirds, kSize, isKept, [](size_t i) { return i + 1; });
  ASSERT_EQ(thirds.size(), kSize / 3 + 1);
  for (size_t i = 0; i < thirds.size(); ++i) ASSERT_EQ(thirds[i], 3 * i);
}

TEST(BulkLoops, FindTheFirst) {
  for (const size_t first : {size_t{0}, kStretch - 1, kStretch, kSize - 1, kSize}) {
    EXPECT_EQ(findFirst(kSize, [&](size_t i) { return i >= first; }), first);
  }
}

TEST(BulkLoops, ThrowWhatAPlainLoopWould) {
  Buffer<int> values(kSize);
  try {
    setEach(values, [](size_t i) {
      if (i >= 2 * kStretch - 1) throw std::runtime_error(std::to_string(i));
      return 0;
    });
    FAIL();
  } catch (const std::runtime_error& error) {
    EXPECT_EQ(error.what(), std::to_string(2 * kStretch - 1));
  }
}

TEST(BulkLoops, Nest) {
  std::atomic<int> calls = 0;
  forEachPart(5, [&](size_t) { forEachPart(7, [&](size_t) { ++calls; }); });
  EXPECT_EQ(calls, 35);
}

}  // namespace
}  // namespace spk
