#include "runtime/support/archive.h"

#include <xxhash.h>

#include "runtime/support/error.h"

namespace spk {

void Archive::bytes(void* data, size_t size) {
  if (!reads_) {
    written_.append(static_cast<const char*>(data), size);
    return;
  }
  requireIntact(size <= rest_.size(), "it is cut short");
  rest_.remove_prefix(rest_.copy(static_cast<char*>(data), size));
}

size_t Archive::count(size_t items, size_t itemBytes) {
  uint64_t number = items;
  field(number);
  requireIntact(!reads_ || number <= rest_.size() / itemBytes, "it is cut short");
  return number;
}

void Archive::field(bool& flag) {
  uint8_t byte = !reads_ && flag;
  field(byte);
  if (reads_) flag = byte != 0;
}

void requireIntact(bool sound, std::string_view otherwise) {
  if (!sound) throw Error(Fault::Data, "the checkpoint is damaged: {}", otherwise);
}

uint64_t digestOf(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace spk
