#include "compiler/values/broadcast.h"

#include <span>

namespace spk {
namespace {

void checkBroadcastsTo(const Shape& from, const Shape& to) {
  if (from.empty() || broadcastShapes(from, to) == to) return;
  throw Error(Fault::Shape, "the shape {} does not broadcast to {}", formatShape(from),
              formatShape(to));
}

}  // namespace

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

Buffer<int64_t> outerSums(llvm::ArrayRef<Buffer<int64_t>> offsets, int64_t base) {
  Buffer<int64_t> sums = {base};
  for (const Buffer<int64_t>& axis : offsets) {
    Buffer<int64_t> longer(checkedSize({std::ssize(sums), std::ssize(axis)}));
    forEachStretch(longer.size(), [&](size_t begin, size_t end) {
      for (size_t next = begin; next < end;) {
        const int64_t sum = sums[next / axis.size()];
        const size_t first = next % axis.size();
        const auto part = std::span(axis).subspan(first, std::min(axis.size() - first, end - next));
        for (int64_t* out = &longer[next]; const int64_t offset : part) *out++ = sum + offset;
        next += part.size();
      }
    });
    sums = std::move(longer);
  }
  return sums;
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
  checkedSize(shape);
  setEach(positions,
          [from = array.words.data(), at = positions.data()](size_t i) { return from[at[i]]; });
  auto result = make<Array>(array.dtype, std::move(shape), std::move(positions));
  result->owner = array.owner;
  return result;
}

Ref<Array> broadcastTo(const Ref<Array>& array, const Shape& shape) {
  if (array->shape == shape) return array;
  checkBroadcastsTo(array->shape, shape);
  checkedSize(shape);
  const Shape strides = stridesOf(array->shape);
  const int64_t added = std::ssize(shape) - array->axes();
  std::vector<Buffer<int64_t>> offsets;
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    const bool repeats = axis < added || array->shape[axis - added] == 1;
    offsets.push_back(strided(shape[axis], repeats ? 0 : strides[axis - added]));
  }
  return gather(*array, outerSums(offsets), shape);
}

Broadcast::Broadcast(const Ref<Array>& array, const Shape& shape)
    : array_(array->size() == 1 ? array : broadcastTo(array, shape)),
      words_(array_->words.data()),
      step_(array->size() == 1 ? 0 : 1),
      holdsReals_(array->dtype == Dtype::Float) {
  if (step_ == 0) checkBroadcastsTo(array->shape, shape);
}

}  // namespace spk
