// Arrays of numbers or neurons. Every element is one 64-bit word, so moving elements about needs
// no knowledge of their type.
#pragma once

#include <bit>
#include <cmath>
#include <functional>
#include <limits>

#include "compiler/values/value.h"
#include "runtime/network/coding.h"
#include "runtime/network/shape.h"
#include "runtime/support/buffer.h"

namespace spk {

/// Numbers are in order of widening. Among floats, NaN stands for null.
enum class Dtype : uint8_t { Bool, Int, Float, Neuron };

/// Tells apart the circuits whose neurons an array may name.
enum CircuitId : uint64_t {};

class Array : public ObjectOf<Object::Kind::Array> {
 public:
  /// The elements are unset.
  Array(Dtype dtype, Shape shape);
  Array(Dtype dtype, Shape shape, Buffer<int64_t> words)
      : dtype(dtype), shape(std::move(shape)), words(std::move(words)) {}

  /// Unset elements of this one's type.
  Ref<Array> like(Shape newShape) const;
  Ref<Array> reshaped(Shape newShape) const;
  /// Widens; or narrows, truncating as Python's int() does.
  Ref<Array> converted(Dtype to) const;

  int64_t size() const { return std::ssize(words); }
  int64_t axes() const { return std::ssize(shape); }
  bool holdsNeurons() const { return dtype == Dtype::Neuron; }
  Ref<Array> neurons() override { return holdsNeurons() ? this : nullptr; }

  bool isNull(int64_t i) const {
    return dtype == Dtype::Float ? std::isnan(real(i)) : words[i] == kNullInteger;
  }
  double real(int64_t i) const {
    if (dtype == Dtype::Float) return std::bit_cast<double>(words[i]);
    return words[i] == kNullInteger ? kNullReal : static_cast<double>(words[i]);
  }
  void store(int64_t i, double value) { words[i] = std::bit_cast<int64_t>(value); }
  void store(int64_t i, std::integral auto value) { words[i] = value; }
  Value at(int64_t i) const;

  /// Adds to an error where element `i` is: its subscript, and its place in a file if it has one.
  Error blame(Error error, int64_t i) const;

  static constexpr double kNullReal = std::numeric_limits<double>::quiet_NaN();

  Dtype dtype;
  Shape shape;
  Buffer<int64_t> words;
  CircuitId owner{};                         ///< For neurons.
  std::function<Location(size_t)> readFrom;  ///< For a column of a table.
};

/// The number of elements. Throws if no array may have this shape.
int64_t checkedSize(const Shape& shape);

/// An array without axes becomes a plain number.
Value unwrap(Ref<Array> array);

template <typename Numbers>
Ref<Array> arrayOf(const Numbers& numbers, Shape shape) {
  constexpr bool kReal = std::floating_point<typename Numbers::value_type>;
  auto array = make<Array>(kReal ? Dtype::Float : Dtype::Int, std::move(shape));
  for (int64_t i = 0; i < array->size(); ++i) array->store(i, numbers[i]);
  return array;
}
template <typename Numbers>
Ref<Array> arrayOf(const Numbers& numbers) {
  return arrayOf(numbers, {std::ssize(numbers)});
}

/// first, first + 1, …
Ref<Array> countingArray(Shape shape, int64_t first = 0);

/// Joins arrays along an existing axis, widening numbers to one type.
Ref<Array> concatenate(llvm::ArrayRef<Ref<Array>> parts, int64_t axis);

/// An array as three axes: those before one axis, that axis, and those after it.
struct AxisSplit {
  /// `axis` may count from the end.
  AxisSplit(const Shape& shape, int64_t axis);
  int64_t position(int64_t before, int64_t along, int64_t after) const {
    return (before * extent + along) * inner + after;
  }
  int64_t axis;
  int64_t outer;
  int64_t extent;
  int64_t inner;
};

int64_t checkedAxis(int64_t axis, int64_t axes);

}  // namespace spk
