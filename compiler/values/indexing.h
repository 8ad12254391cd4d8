// Subscripts, as in Python for lists and strings, and as in NumPy for arrays.
#pragma once

#include <optional>

#include "compiler/values/array.h"

namespace spk {

struct Slice {
  std::optional<int64_t> start;
  std::optional<int64_t> end;
  int64_t stride = 1;
};
struct Ellipsis {};

/// A value is an integer, an array of integers, a mask, or null for a new axis.
using Subscript = std::variant<Value, Slice, Ellipsis>;

/// Which elements of an array the subscripts pick, and the shape that they form.
struct Selection {
  Shape shape;
  Buffer<int64_t> positions;
};

Selection select(const Shape& shape, llvm::ArrayRef<Subscript> subscripts);

Value indexed(const Value& container, llvm::ArrayRef<Subscript> subscripts);
/// Copies the container first if it is shared. An array widens to hold what it is given.
void assignIndexed(Value& container, llvm::ArrayRef<Subscript> subscripts, const Value& item);
/// The place of one item in a list or a record, for changing it. Null for anything else.
Value* placeIn(Value& container, llvm::ArrayRef<Subscript> subscripts);

int64_t lengthOf(const Value& sequence);
/// What `for` goes through: items, rows, characters or a record's keys.
std::vector<Value> itemsOf(const Value& sequence);
/// `array[i]`, for an `i` that is in range.
Value rowOf(const Array& array, int64_t i);

}  // namespace spk
