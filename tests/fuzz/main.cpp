// spk_fuzz TARGET CORPUS [libFuzzer's options]. `./dev fuzz` builds and runs it.
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "runtime/support/stack.h"
#include "tests/fuzz/targets.h"

extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv, int (*feed)(const uint8_t*, size_t));

// Input may ask for much memory within the stated limits. It then gets std::bad_alloc, as under
// `ulimit -v`. The sanitizer's own `new` would abort.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" const char* __asan_default_options() {
  return "allocator_may_return_null=1:max_allocation_size_mb=32:alloc_dealloc_mismatch=0";
}
// NOLINTEND(readability-identifier-naming)

void* operator new(size_t bytes) {
  if (void* block = std::malloc(bytes)) return block;
  throw std::bad_alloc();
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, size_t /*bytes*/) noexcept { std::free(block); }

int main(int argc, char** argv) {
  using spk::fuzz::FuzzTarget;
  const auto targets = spk::fuzz::fuzzTargets();
  static const auto target = std::ranges::find(targets, argc > 2 ? argv[1] : "", &FuzzTarget::name);
  if (target == targets.end()) {
    fmt::print(stderr, "usage: spk_fuzz TARGET CORPUS|FILE [libFuzzer's options]\ntargets:\n");
    for (const FuzzTarget& known : targets) fmt::print(stderr, "  {}\n", known.name);
    return 2;
  }
  spk::runOnLargeStack([&] {
    std::vector<std::filesystem::path> seeds;
    if (std::filesystem::is_directory(argv[2])) seeds = target->seeds();
    std::vector<char*> arguments(argv, argv + argc);
    arguments.erase(arguments.begin() + 1);
    for (const auto& folder : seeds) arguments.push_back(const_cast<char*>(folder.c_str()));
    int count = static_cast<int>(arguments.size());
    char** first = arguments.data();
    LLVMFuzzerRunDriver(&count, &first, [](const uint8_t* bytes, size_t size) {
      target->feed({reinterpret_cast<const char*>(bytes), size});
      return 0;
    });
  });
}
