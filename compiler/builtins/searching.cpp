// Built-ins that sort, search and tally flat arrays.
#include <algorithm>

#include "compiler/builtins/builtin.h"
#include "compiler/values/broadcast.h"

namespace spk {
namespace {

using Call = const BuiltinCall&;

Ref<Array> flatNumbers(const Value& value) {
  Ref<Array> array = toNumbers(value);
  if (array->axes() == 1) return array;
  throw Error(Fault::Shape, "expected one axis, found the shape {}", formatShape(array->shape))
      .help("use flatten(…)");
}

/// An integer with the element's place in the order of numbers. Null comes last.
int64_t rankOf(const Array& array, int64_t i) {
  constexpr int64_t kHighest = std::numeric_limits<int64_t>::max();
  if (array.isNull(i)) return kHighest;
  const int64_t word = array.words[i];
  if (array.dtype != Dtype::Float) return word - 1;
  return word < 0 ? -(word & kHighest) : word;
}

Buffer<int64_t> orderOf(const Array& array) {
  Buffer<std::pair<int64_t, int64_t>> ranked(array.size());
  for (int64_t i = 0; i < array.size(); ++i) ranked[i] = {rankOf(array, i), i};
  // A merge sort, as quicksort is at its worst on the rising and falling runs of real indices.
  if (!std::ranges::is_sorted(ranked)) std::ranges::stable_sort(ranked, llvm::less_first());
  Buffer<int64_t> order(array.size());
  for (int64_t i = 0; i < array.size(); ++i) order[i] = ranked[i].second;
  return order;
}

Value sort(Call call) {
  const Ref<Array> array = flatNumbers(call[0]);
  return gather(*array, orderOf(*array), array->shape);
}

Value unique(Call call) {
  const Ref<Array> array = toNumbers(call[0]);
  Buffer<int64_t> order = orderOf(*array);
  const auto repeats = std::ranges::unique(order, {}, [&](int64_t i) { return rankOf(*array, i); });
  order.erase(repeats.begin(), repeats.end());
  const Shape shape{std::ssize(order)};
  return gather(*array, std::move(order), shape);
}

Value searchSorted(Call call) {
  Ref<Array> sorted = flatNumbers(call[0]);
  const Ref<Array> given = toNumbers(call[1]);
  const Ref<Array> wanted = given->converted(std::max(sorted->dtype, given->dtype));
  sorted = sorted->converted(wanted->dtype);
  const std::string side = call.has(2) ? toString(call[2]) : "left";
  if (side != "left" && side != "right")
    throw Error(Fault::Value, R"(the side is "left" or "right")");

  Buffer<int64_t> ranks(sorted->size());
  for (int64_t i = 0; i < sorted->size(); ++i) ranks[i] = rankOf(*sorted, i);
  auto places = make<Array>(Dtype::Int, wanted->shape);
  const bool left = side == "left";
  setEach(places->words, [&](int64_t i) {
    const int64_t rank = rankOf(*wanted, i);
    return (left ? std::ranges::lower_bound(ranks, rank) : std::ranges::upper_bound(ranks, rank)) -
           ranks.begin();
  });
  return unwrap(places);
}

Buffer<int64_t> nonzeroPositions(const Value& value) {
  const Ref<Array> mask = toNumbers(value)->converted(Dtype::Bool);
  Buffer<int64_t> positions;
  appendEach(
      positions, mask->size(), [&](size_t i) { return mask->words[i] != 0; }, std::identity());
  return positions;
}

Value nonzero(Call call) {
  const Shape shape = toNumbers(call[0])->shape;
  const Shape strides = stridesOf(shape);
  const Buffer<int64_t> positions = nonzeroPositions(call[0]);
  std::vector<Value> axes;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    Ref<Array> indices = arrayOf(positions);
    for (int64_t& index : indices->words) index = index / strides[axis] % shape[axis];
    axes.emplace_back(indices);
  }
  return axes;
}

Value bincount(Call call) {
  const Ref<Array> bins = toIntegers(call[0]);
  const Ref<Array> given = toNumbers(call.has(1) ? call[1] : Value(1));
  const bool real = given->dtype == Dtype::Float;
  const Broadcast weights(real ? given : toIntegers(given), bins->shape);
  int64_t last = -1;
  for (const int64_t bin : bins->words) {
    if (bin < 0) throw Error(Fault::Value, "there is no bin {}", bin);
    last = std::max(last, bin);
  }
  const int64_t length = std::max(call.integerOr(2, 0), checkedAdd(last, 1));
  auto totals = make<Array>(real ? Dtype::Float : Dtype::Int, Shape{length});
  std::ranges::fill(totals->words, 0);
  if (!call.has(1)) {
    for (int64_t* const counts = totals->words.data(); const int64_t bin : bins->words)
      ++counts[bin];
    return totals;
  }
  for (int64_t i = 0; i < bins->size(); ++i) {
    const int64_t bin = bins->words[i];
    if (real) {
      totals->store(bin, totals->real(bin) + weights.real(i));
    } else {
      totals->store(bin, checkedAdd(totals->words[bin], weights.word(i)));
    }
  }
  return refusingNan(totals, given);
}

constexpr BuiltinDefinition kDefinitions[] = {
    {"sort(array)", sort},
    {"argsort(array)", [](Call call) -> Value { return arrayOf(orderOf(*flatNumbers(call[0]))); }},
    {"unique(array)", unique},
    {"searchsorted(sorted, values, side?)", searchSorted},
    {"nonzero(array)", nonzero},
    {"flatnonzero(array)", [](Call call) -> Value { return arrayOf(nonzeroPositions(call[0])); }},
    {"bincount(bins, weights?, minlength?)", bincount},
};

}  // namespace

BuiltinDefinitions searchBuiltins() { return kDefinitions; }

}  // namespace spk
