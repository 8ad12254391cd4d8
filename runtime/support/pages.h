#pragma once

#include <cstddef>
#include <span>

namespace spk {

/// Takes the whole pages among some bytes out of memory. A mapped file's come back when they are
/// next read. Any others come back as zeros.
void releasePages(std::span<const std::byte> bytes);

}  // namespace spk
