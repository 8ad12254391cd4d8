#include "compiler/results/packed_words.h"

#include <llvm/ADT/StringExtras.h>
#include <zstd.h>

#include <numeric>

namespace spk {

// Most large arrays are indices, whose differences repeat. Unsigned differences may wrap.
std::string packWords(std::span<const int64_t> words) {
  Buffer<uint64_t> steps(words.begin(), words.end());
  std::adjacent_difference(steps.begin(), steps.end(), steps.begin());
  Buffer<uint8_t> frame(ZSTD_compressBound(words.size_bytes()));
  const size_t size =
      ZSTD_compress(frame.data(), frame.size(), steps.data(), words.size_bytes(), 1);
  if (ZSTD_isError(size)) throw std::bad_alloc();
  return llvm::toHex({frame.data(), size});
}

std::optional<Buffer<int64_t>> unpackWords(std::string_view text, size_t count) {
  const size_t bytes = count * sizeof(int64_t);
  std::string frame;
  if (!llvm::tryGetFromHex(text, frame) ||
      ZSTD_getFrameContentSize(frame.data(), frame.size()) != bytes) {
    return std::nullopt;
  }
  Buffer<int64_t> words(count);
  if (ZSTD_decompress(words.data(), bytes, frame.data(), frame.size()) != bytes)
    return std::nullopt;
  auto* const steps = reinterpret_cast<uint64_t*>(words.data());
  std::partial_sum(steps, steps + count, steps);
  return words;
}

}  // namespace spk
