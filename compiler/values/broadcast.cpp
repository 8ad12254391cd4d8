#include "compiler/values/broadcast.h"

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
    int64_t* next = longer.data();
    for (const int64_t sum : sums) {
      for (const int64_t offset : axis) *next++ = sum + offset;
    }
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

Ref<Array> gather(const Array& array, const Buffer<int64_t>& positions, Shape shape) {
  Ref<Array> result = array.like(std::move(shape));
  for (size_t i = 0; i < positions.size(); ++i) result->words[i] = array.words[positions[i]];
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
      step_(array->size() == 1 ? 0 : 1) {
  if (step_ == 0) checkBroadcastsTo(array->shape, shape);
}

}  // namespace spk
