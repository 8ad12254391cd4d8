#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <string>

namespace spk {

/// The extent of each axis of a row-major array. A scalar has no axes.
using Shape = llvm::SmallVector<int64_t, 3>;

inline int64_t sizeOf(llvm::ArrayRef<int64_t> shape) {
  int64_t size = 1;
  for (const int64_t extent : shape) size *= extent;
  return size;
}

/// "[2, 3]"
std::string formatShape(llvm::ArrayRef<int64_t> shape);

/// The subscript of the element at a row-major position: "[1,0]", or "" for a scalar.
std::string formatIndex(llvm::ArrayRef<int64_t> shape, int64_t position);

}  // namespace spk
