// Built-ins that make arrays and move their elements about, as NumPy's of the same names do.
#include <algorithm>

#include "compiler/builtins/builtin.h"
#include "compiler/values/broadcast.h"
#include "compiler/values/indexing.h"
#include "compiler/values/operators.h"

namespace spk {
namespace {

using Call = const BuiltinCall&;

Value full(const Value& shape, const Value& value) {
  const Ref<Array> given = toArray(value);
  if (given->size() != 1) return broadcastTo(given, toShape(shape));
  Ref<Array> result = given->like(toShape(shape));
  std::ranges::fill(result->words, given->words[0]);
  return unwrap(result);
}

Ref<Array> countingTo(double count) {
  return countingArray({static_cast<int64_t>(std::clamp(count, 0.0, 0x1p62))});
}

Value arange(Call call) {
  const Value start = call.has(1) ? call[0] : Value(0);
  const Value end = call.has(1) ? call[1] : call[0];
  const Value step = call.has(2) ? call[2] : Value(1);
  using enum ast::Operator;
  if (start.real() || end.real() || step.real()) {
    const double steps = toReal(applyBinary(Divide, applyBinary(Subtract, end, start), step));
    return applyBinary(Add, start,
                       applyBinary(Multiply, countingTo(std::ceil(steps)), toReal(step)));
  }
  const int64_t first = toInteger(start);
  const int64_t stride = toInteger(step);
  const Ref<Array> result =
      countingTo(-toReal(applyBinary(FloorDivide, applyBinary(Subtract, first, end), stride)));
  for (int64_t& word : result->words) word = first + word * stride;
  return result;
}

Value range(Call call) {
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    if (i == 0 || call.has(i)) toInteger(call[i]);
  }
  return arange(call);
}

Value linspace(Call call) {
  const double start = toReal(call[0]);
  const double end = toReal(call[1]);
  auto result = make<Array>(Dtype::Float, Shape{toInteger(call[2])});
  const int64_t last = result->size() - 1;
  for (int64_t i = 0; i <= last; ++i) {
    result->store(i, i == 0 ? start : i == last ? end : start + (end - start) / last * i);
  }
  return refusingNan(result, {});
}

Value eye(Call call) {
  const int64_t size = toInteger(call[0]);
  auto result = make<Array>(Dtype::Int, Shape{size, size});
  for (int64_t i = 0; i < result->size(); ++i) result->store(i, i % (size + 1) == 0);
  return result;
}

Value indices(Call call) {
  Shape shape = toShape(call[0]);
  const Shape strides = stridesOf(shape);
  const int64_t size = checkedSize(shape);
  shape.insert(shape.begin(), std::ssize(shape));
  auto result = make<Array>(Dtype::Int, shape);
  int64_t* out = result->words.data();
  for (size_t axis = 0; axis < strides.size(); ++axis) {
    for (int64_t done = 0, index = 0; done < size; done += strides[axis]) {
      out = std::fill_n(out, strides[axis], index);
      if (++index == shape[axis + 1]) index = 0;
    }
  }
  return result;
}

Value reshape(Call call) {
  if (call.arguments.size() < 2) throw Error(Fault::Type, "'reshape' needs an array and a shape");
  const Ref<Array> array = toArray(call[0]);
  Shape shape;
  for (const Value& extents : call.arguments.drop_front()) shape.append(toShape(extents));
  if (int64_t* free = std::ranges::find(shape, -1); free != shape.end()) {
    *free = 1;
    const int64_t others = std::max<int64_t>(1, checkedSize(shape));
    if (array->size() % others != 0) {
      throw Error(Fault::Shape, "cannot divide the {} elements of {} by {}", array->size(),
                  formatShape(array->shape), others);
    }
    *free = array->size() / others;
  }
  return unwrap(array->reshaped(shape));
}

Ref<Array> flattened(const Value& value) {
  const Ref<Array> array = toArray(value);
  return array->axes() == 1 ? array : array->reshaped({array->size()});
}

Value transpose(Call call) {
  const Ref<Array> array = toArray(call[0]);
  Shape order;
  for (int64_t axis = array->axes(); axis-- > 0;) order.push_back(axis);
  Shape given = call.has(1) ? toShape(call[1]) : order;
  for (int64_t& axis : given) axis = checkedAxis(axis, array->axes());
  if (!std::ranges::is_permutation(given, order)) {
    throw Error(Fault::Shape, "{} is not an order of {} axes", formatShape(given), array->axes());
  }
  const Shape strides = stridesOf(array->shape);
  Shape shape;
  Offsets offsets;
  for (const int64_t axis : given)
    offsets.push_back(strided(shape.emplace_back(array->shape[axis]), strides[axis]));
  return unwrap(gather(*array, std::move(offsets), shape));
}

/// Rebuilds one axis from the positions that `pick(extent)` gives. With no axis, it goes by the
/// flat order.
Ref<Array> alongAxis(const Value& value, const Value& axis,
                     llvm::function_ref<Buffer<int64_t>(int64_t)> pick) {
  const Ref<Array> array = axis.isNull() ? flattened(value) : toArray(value);
  const AxisSplit split(array->shape, axis.isNull() ? 0 : toInteger(axis));
  Buffer<int64_t> picked = pick(split.extent);
  Shape shape = array->shape;
  shape[split.axis] = std::ssize(picked);
  if (array->axes() == 1) return gather(*array, std::move(picked), shape);
  for (int64_t& position : picked) position *= split.inner;
  return gather(
      *array,
      Offsets{strided(split.outer, split.extent * split.inner), picked, strided(split.inner, 1)},
      shape);
}

Value repeat(Call call) {
  return alongAxis(call[0], call[2], [&](int64_t extent) {
    const Broadcast counts(toIntegers(call[1]), {extent});
    int64_t total = 0;
    for (int64_t i = 0; i < extent; ++i)
      total = checkedSize({total + checkedSize({counts.word(i)})});
    Buffer<int64_t> picked;
    picked.reserve(total);
    for (int64_t i = 0; i < extent; ++i) picked.insert(picked.end(), counts.word(i), i);
    return picked;
  });
}

Value tile(Call call) {
  Ref<Array> array = toArray(call[0]);
  const Shape counts = toShape(call[1]);
  Shape shape = array->shape;
  if (counts.size() > shape.size()) shape.insert(shape.begin(), counts.size() - shape.size(), 1);
  array = array->reshaped(shape);
  for (int64_t axis = -std::ssize(counts); axis < 0; ++axis) {
    const int64_t count = checkedSize({counts.end()[axis]});
    array = alongAxis(array, axis, [&](int64_t extent) {
      return outerSums({strided(count, 0), strided(extent, 1)});
    });
  }
  return unwrap(array);
}

Value roll(Call call) {
  const Ref<Array> rolled = alongAxis(call[0], call[2], [&](int64_t extent) {
    Buffer<int64_t> picked = strided(extent, 1);
    const int64_t shift = extent == 0 ? 0 : (toInteger(call[1]) % extent + extent) % extent;
    std::ranges::rotate(picked, picked.end() - shift);
    return picked;
  });
  rolled->shape = toArray(call[0])->shape;
  return unwrap(rolled);
}

Value flip(Call call) {
  const Ref<Array> flipped = alongAxis(call[0], call[1], [](int64_t extent) {
    Buffer<int64_t> picked = strided(extent, 1);
    std::ranges::reverse(picked);
    return picked;
  });
  flipped->shape = toArray(call[0])->shape;
  return unwrap(flipped);
}

Value joinArrays(Call call) {
  std::vector<Ref<Array>> parts;
  for (const Value& item : itemsOf(call[0])) {
    const Ref<Array> part = toArray(item);
    parts.push_back(part->axes() == 0 ? part->reshaped({1}) : part);
  }
  return concatenate(parts, call.integerOr(1, 0));
}

Value stack(Call call) {
  std::vector<Ref<Array>> parts;
  for (const Value& item : itemsOf(call[0])) {
    const Ref<Array> part = toArray(item);
    Shape shape = part->shape;
    shape.insert(shape.begin() + checkedAxis(call.integerOr(1, 0), part->axes() + 1), 1);
    parts.push_back(part->reshaped(shape));
  }
  return concatenate(parts, call.integerOr(1, 0));
}

Value where(Call call) {
  const Ref<Array> condition = toNumbers(call[0])->converted(Dtype::Bool);
  Ref<Array> yes = toArray(call[1]);
  Ref<Array> no = toArray(call[2]);
  yes = yes->converted(std::max(yes->dtype, no->dtype));
  no = no->converted(yes->dtype);
  if (yes->owner != no->owner)
    throw Error(Fault::Value, "cannot mix neurons of different networks or bricks");
  const Shape shape = broadcastShapes(condition->shape, broadcastShapes(yes->shape, no->shape));
  Ref<Array> result = yes->like(shape);
  const Broadcast test(condition, shape);
  const Broadcast first(yes, shape);
  const Broadcast second(no, shape);
  setEach(result->words, [&](int64_t i) { return test.word(i) ? first.word(i) : second.word(i); });
  return unwrap(result);
}

Value isNull(Call call) {
  const Ref<Array> array = toNumbers(call[0]);
  auto result = make<Array>(Dtype::Bool, array->shape);
  for (int64_t i = 0; i < array->size(); ++i) result->store(i, array->isNull(i));
  return unwrap(result);
}

constexpr BuiltinDefinition kDefinitions[] = {
    {"array(values)", [](Call call) { return unwrap(toArray(call[0])); }},
    {"zeros(shape)", [](Call call) { return full(call[0], 0); }},
    {"ones(shape)", [](Call call) { return full(call[0], 1); }},
    {"full(shape, value)", [](Call call) { return full(call[0], call[1]); }},
    {"range(start, end?, step?)", range},
    {"arange(start, end?, step?)", arange},
    {"linspace(start, end, count)", linspace},
    {"eye(size)", eye},
    {"indices(shape)", indices},
    {"reshape(...)", reshape, Effect::Rearranges},
    {"flatten(array)", [](Call call) -> Value { return flattened(call[0]); }, Effect::Rearranges},
    {"transpose(array, axes?)", transpose, Effect::Rearranges},
    {"broadcast_to(array, shape)",
     [](Call call) { return unwrap(broadcastTo(toArray(call[0]), toShape(call[1]))); },
     Effect::Rearranges},
    {"repeat(array, counts, axis?)", repeat, Effect::Rearranges},
    {"tile(array, counts)", tile, Effect::Rearranges},
    {"roll(array, shift, axis?)", roll, Effect::Rearranges},
    {"flip(array, axis?)", flip, Effect::Rearranges},
    {"concatenate(arrays, axis?)", joinArrays},
    {"stack(arrays, axis?)", stack},
    {"where(condition, yes, no)", where},
    {"is_null(values)", isNull},
};

}  // namespace

BuiltinDefinitions arrayBuiltins() { return kDefinitions; }

}  // namespace spk
