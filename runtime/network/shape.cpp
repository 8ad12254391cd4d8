#include "runtime/network/shape.h"

#include <fmt/format.h>

namespace spk {

std::string formatShape(llvm::ArrayRef<int64_t> shape) {
  return fmt::format("[{}]", fmt::join(shape, ", "));
}

std::string formatIndex(llvm::ArrayRef<int64_t> shape, int64_t position) {
  if (shape.empty()) return "";
  Shape index(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; position /= shape[axis]) {
    index[axis] = position % shape[axis];
  }
  return fmt::format("[{}]", fmt::join(index, ","));
}

}  // namespace spk
