#include "compiler/values/broadcast.h"

namespace spk {
namespace {

void checkBroadcastsTo(const Shape& from, const Shape& to) {
  if (from.empty() || broadcastShapes(from, to) == to) return;
  throw Error(Fault::Shape, "the shape {} does not broadcast to {}", formatShape(from),
              formatShape(to));
}

/// `valueAt` each of the outer sums, in one pass over the result.
Buffer<int64_t> atOuterSums(Offsets offsets, auto valueAt) {
  int64_t base = 0;
  std::erase_if(offsets, [&](const Buffer<int64_t>& axis) {
    if (axis.size() == 1) base += axis.front();
    return axis.size() == 1;
  });
  if (offsets.empty()) return {valueAt(base)};
  Buffer<int64_t> last = std::move(offsets.back());
  offsets.pop_back();
  if (offsets.empty()) {
    setEach(last, [=, at = last.data()](size_t i) { return valueAt(base + at[i]); });
    return last;
  }
  const Buffer<int64_t> rows = outerSums(std::move(offsets));
  Buffer<int64_t> result(checkedSize({std::ssize(rows), std::ssize(last)}));
  if (result.empty()) return result;
  forEachStretch(result.size(), [&](size_t begin, size_t end) {
    int64_t* out = &result[begin];
    for (size_t row = begin / last.size(), column = begin % last.size(); begin < end; column = 0) {
      const size_t count = std::min(last.size() - column, end - begin);
      const int64_t start = base + rows[row++];
      for (const int64_t offset : llvm::makeArrayRef(&last[column], count))
        *out++ = valueAt(start + offset);
      begin += count;
    }
  });
  return result;
}

bool holdsNull(const Array& array) {
  return std::cmp_less(findFirst(array.size(), [&](int64_t i) { return array.isNull(i); }),
                       array.size());
}

}  // namespace

Value refusingNan(Value result, llvm::ArrayRef<Ref<Array>> operands) {
  const auto* array = result.as<Array>();
  const bool holdsNan = array ? array->dtype == Dtype::Float && holdsNull(*array) : result.isNull();
  if (holdsNan && llvm::none_of(operands, [](auto& operand) { return holdsNull(*operand); }))
    detail::refuseNan();
  return result;
}

void detail::refuseNan() { throw Error(Fault::Value, "the result is not a number (NaN)"); }
void detail::refuseOverflow() {
  throw Error(Fault::Value, "the result overflows a 64-bit integer");
}

Shape broadcastShapes(const Shape& a, const Shape& b) {
  const Shape& shorter = a.size() < b.size() ? a : b;
  Shape result = a.size() < b.size() ? b : a;
  int64_t* extent = result.end() - shorter.size();
  for (const int64_t other : shorter) {
    if (*extent == 1) *extent = other;
    if (other != 1 && other != *extent) {
      throw Error(Fault::Shape, "the shapes {} and {} do not broadcast", formatShape(a),
                  formatShape(b));
    }
    ++extent;
  }
  return result;
}

Buffer<int64_t> outerSums(Offsets offsets) {
  return atOuterSums(std::move(offsets), std::identity());
}

Buffer<int64_t> strided(int64_t count, int64_t stride) {
  Buffer<int64_t> offsets(count);
  for (int64_t i = 0; i < count; ++i) offsets[i] = i * stride;
  return offsets;
}

Shape stridesOf(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

Ref<Array> gather(const Array& array, Buffer<int64_t> positions, Shape shape) {
  Offsets offsets;
  offsets.push_back(std::move(positions));
  return gather(array, std::move(offsets), std::move(shape));
}

Ref<Array> gather(const Array& array, Offsets offsets, Shape shape) {
  checkedSize(shape);
  auto result =
      make<Array>(array.dtype, std::move(shape),
                  atOuterSums(std::move(offsets),
                              [from = array.words.data()](int64_t at) { return from[at]; }));
  result->owner = array.owner;
  return result;
}

Ref<Array> broadcastTo(const Ref<Array>& array, const Shape& shape) {
  if (array->shape == shape) return array;
  checkBroadcastsTo(array->shape, shape);
  checkedSize(shape);
  const Shape strides = stridesOf(array->shape);
  const int64_t added = std::ssize(shape) - array->axes();
  Offsets offsets;
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    const bool repeats = axis < added || array->shape[axis - added] == 1;
    offsets.push_back(strided(shape[axis], repeats ? 0 : strides[axis - added]));
  }
  return gather(*array, std::move(offsets), shape);
}

Broadcast::Broadcast(const Ref<Array>& array, const Shape& shape)
    : array_(array->size() == 1 || array->size() == sizeOf(shape) ? array
                                                                  : broadcastTo(array, shape)),
      words_(array_->words.data()),
      step_(array->size() == 1 ? 0 : 1),
      holdsReals_(array->dtype == Dtype::Float) {
  if (array_ == array && array->shape != shape) checkBroadcastsTo(array->shape, shape);
}

}  // namespace spk
