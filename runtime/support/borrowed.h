// A Buffer over memory that belongs to someone else, such as a NumPy array.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "runtime/support/buffer.h"

namespace spk {

/// The result must keep its size, and go to `giveBack` before it is destroyed.
Buffer<int64_t> borrow(std::span<int64_t> words);

/// Empties a borrowed buffer, and leaves the memory alone.
inline void giveBack(Buffer<int64_t>& borrowed) { std::construct_at(&borrowed); }

}  // namespace spk
