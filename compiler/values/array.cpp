#include "compiler/values/array.h"

#include <algorithm>
#include <numeric>

#include "runtime/support/limits.h"
#include "runtime/support/parallel.h"

namespace spk {

int64_t checkedSize(const Shape& shape) {
  double size = 1;
  for (const int64_t extent : shape) {
    if (extent < 0) throw Error(Fault::Shape, "the shape {} is negative", formatShape(shape));
    size *= static_cast<double>(std::max<int64_t>(extent, 1));
  }
  if (shape.size() > kMaxAxes) throw Error(Fault::Limit, "an array has at most {} axes", kMaxAxes);
  if (size > kMaxElements) {
    throw Error(Fault::Limit, "the shape {} is past the limit of {} elements", formatShape(shape),
                kMaxElements);
  }
  return sizeOf(shape);
}

Array::Array(Dtype dtype, Shape shape)
    : dtype(dtype), shape(std::move(shape)), words(checkedSize(this->shape)) {}

Ref<Array> Array::like(Shape newShape) const {
  auto result = make<Array>(dtype, std::move(newShape));
  result->owner = owner;
  return result;
}

Ref<Array> Array::reshaped(Shape newShape) const {
  if (checkedSize(newShape) != size()) {
    throw Error(Fault::Shape, "cannot reshape {} to {}", formatShape(shape), formatShape(newShape));
  }
  auto result = make<Array>(*this);
  result->shape = std::move(newShape);
  return result;
}

Ref<Array> Array::converted(Dtype to) const {
  if (to == dtype) return const_cast<Array*>(this);
  if (holdsNeurons() || to == Dtype::Neuron)
    throw Error(Fault::Type, "cannot mix neurons and numbers");
  auto result = make<Array>(to, shape);
  setEach(result->words, [&](int64_t i) -> int64_t {
    if (to == Dtype::Float) return std::bit_cast<int64_t>(real(i));
    if (to == Dtype::Bool) return !isNull(i) && real(i) != 0;
    if (isNull(i)) return kNullInteger;
    if (dtype != Dtype::Float) return words[i];
    if (std::abs(real(i)) < 0x1p63) return static_cast<int64_t>(real(i));
    throw blame(Error(Fault::Value, "{} does not fit in a 64-bit integer", real(i)), i);
  });
  return result;
}

Value Array::at(int64_t i) const {
  if (isNull(i)) return {};
  switch (dtype) {
    case Dtype::Bool: return words[i] != 0;
    case Dtype::Int: return words[i];
    case Dtype::Float: return real(i);
    case Dtype::Neuron: break;
  }
  Ref<Array> neuron = like({});
  neuron->words[0] = words[i];
  return neuron;
}

Error Array::blame(Error error, int64_t i) const {
  if (readFrom) return error.note(readFrom(i), "the value was read here");
  if (size() > 1) error.note({}, fmt::format("this is element {}", formatIndex(shape, i)));
  return error;
}

Value unwrap(Ref<Array> array) {
  if (array->shape.empty() && !array->holdsNeurons()) return array->at(0);
  return {std::move(array)};
}

Ref<Array> countingArray(Shape shape, int64_t first) {
  auto array = make<Array>(Dtype::Int, std::move(shape));
  std::iota(array->words.begin(), array->words.end(), first);
  return array;
}

Ref<Array> concatenate(llvm::ArrayRef<Ref<Array>> parts, int64_t axis) {
  if (parts.empty()) return make<Array>(Dtype::Int, Shape{0});
  const Array* widest = parts.front().get();
  Shape shape = widest->shape;
  axis = checkedAxis(axis, widest->axes());
  int64_t total = 0;
  for (const Ref<Array>& part : parts) {
    if (part->axes() == std::ssize(shape)) total += shape[axis] = part->shape[axis];
    if (part->shape != shape) {
      throw Error(Fault::Shape, "cannot join the shapes {} and {}",
                  formatShape(parts.front()->shape), formatShape(part->shape));
    }
    if (part->holdsNeurons() && widest->holdsNeurons() && part->owner != widest->owner) {
      throw Error(Fault::Value, "cannot join neurons of different networks or bricks");
    }
    if (part->dtype > widest->dtype) widest = part.get();
  }
  shape[axis] = total;

  Ref<Array> result = widest->like(shape);
  const AxisSplit split(shape, axis);
  int64_t along = 0;
  for (const Ref<Array>& part : parts) {
    if (part->size() == 0) continue;
    const Ref<Array> source = part->converted(result->dtype);
    const int64_t stretch = part->shape[axis] * split.inner;
    for (int64_t before = 0; before < split.outer; ++before) {
      std::copy_n(&source->words[before * stretch], stretch,
                  &result->words[split.position(before, along, 0)]);
    }
    along += part->shape[axis];
  }
  return result;
}

AxisSplit::AxisSplit(const Shape& shape, int64_t axis)
    : axis(checkedAxis(axis, std::ssize(shape))),
      outer(sizeOf(llvm::makeArrayRef(shape).take_front(this->axis))),
      extent(shape[this->axis]),
      inner(sizeOf(llvm::makeArrayRef(shape).drop_front(this->axis + 1))) {}

int64_t checkedAxis(int64_t axis, int64_t axes) {
  if (axis < -axes || axis >= axes) {
    throw Error(Fault::Shape, "there is no axis {} in an array with {}", axis, axes);
  }
  return axis < 0 ? axis + axes : axis;
}

}  // namespace spk
