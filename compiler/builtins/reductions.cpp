// Built-ins that combine the elements of an array, or those along one axis.
#include "compiler/builtins/builtin.h"
#include "compiler/values/broadcast.h"

namespace spk {
namespace {

using Call = const BuiltinCall&;

/// The elements that are combined into one.
struct Line {
  int64_t operator[](int64_t i) const { return first + i * stride; }
  const Array& array;
  int64_t first;
  int64_t stride;
  int64_t length;
};

AxisSplit splitFor(const Array& array, const Value& axis) {
  return axis.isNull() ? AxisSplit({array.size()}, 0) : AxisSplit(array.shape, toInteger(axis));
}

/// `combine(line)` gives a word of the given type.
Value reduce(const Array& array, const Value& axis, Dtype dtype, auto combine) {
  const AxisSplit split = splitFor(array, axis);
  Shape shape = axis.isNull() ? Shape{array.size()} : array.shape;
  shape.erase(shape.begin() + split.axis);
  auto result = make<Array>(dtype, shape);
  for (int64_t i = 0; i < result->size(); ++i) {
    const int64_t first = split.position(i / split.inner, 0, i % split.inner);
    result->store(i, combine(Line{array, first, split.inner, split.extent}));
  }
  return unwrap(result);
}

Value reduceReals(Call call, auto combine) {
  const Ref<Array> array = toNumbers(call[0]);
  return refusingNan(reduce(*array, call[1], Dtype::Float, combine), array);
}

int64_t addOrNull(int64_t a, int64_t b) {
  return a == kNullInteger || b == kNullInteger ? kNullInteger : checkedAdd(a, b);
}

int64_t multiplyOrNull(int64_t a, int64_t b) {
  return a == kNullInteger || b == kNullInteger ? kNullInteger : checkedMultiply(a, b);
}

double foldReals(const Line& line, double total, auto operation) {
  for (int64_t i = 0; i < line.length; ++i) total = operation(total, line.array.real(line[i]));
  return total;
}

template <auto OnIntegers>
Value fold(Call call, int64_t identity, auto onReals) {
  const Ref<Array> array = toNumbers(call[0]);
  if (array->dtype == Dtype::Float) {
    return reduceReals(call, [&](const Line& line) {
      return foldReals(line, static_cast<double>(identity), onReals);
    });
  }
  return reduce(*array, call[1], Dtype::Int, [&](const Line& line) {
    int64_t total = identity;
    for (int64_t i = 0; i < line.length; ++i) total = OnIntegers(total, array->words[line[i]]);
    return total;
  });
}

double meanOf(const Line& line) {
  if (line.length == 0) throw Error(Fault::Value, "there are no elements to average");
  if (line.array.dtype != Dtype::Float) {
    __int128 total = 0;
    for (int64_t i = 0; i < line.length; ++i) {
      if (line.array.words[line[i]] == kNullInteger) return Array::kNullReal;
      total += line.array.words[line[i]];
    }
    return static_cast<double>(total) / static_cast<double>(line.length);
  }
  return foldReals(line, 0, std::plus<>()) / static_cast<double>(line.length);
}

Value spread(Call call, bool takesRoot) {
  return reduceReals(call, [&](const Line& line) {
    const double mean = meanOf(line);
    const double freedom = static_cast<double>(line.length) - call.realOr(2, 0);
    if (freedom <= 0)
      throw Error(Fault::Value, "{} elements are too few for a spread", line.length);
    const double variance =
        foldReals(line, 0,
                  [&](double total, double x) { return total + (x - mean) * (x - mean); }) /
        freedom;
    return takesRoot ? std::sqrt(variance) : variance;
  });
}

template <typename Number>
int64_t bestIn(const Line& line, auto isBetter) {
  int64_t place = 0;
  while (place < line.length && line.array.isNull(line[place])) ++place;
  if (place == line.length) return kNullInteger;
  auto best = std::bit_cast<Number>(line.array.words[line[place]]);
  for (int64_t i = place + 1; i < line.length; ++i) {
    const auto number = std::bit_cast<Number>(line.array.words[line[i]]);
    if (isBetter(number, best) && !line.array.isNull(line[i])) [[unlikely]] {
      best = number;
      place = i;
    }
  }
  return place;
}

/// The first of the highest or lowest elements, passing over null. Null if there is none.
int64_t extremeIn(const Line& line, bool highest) {
  const auto among = [&]<typename Number>(Number) {
    return highest ? bestIn<Number>(line, std::greater()) : bestIn<Number>(line, std::less());
  };
  return line.array.dtype == Dtype::Float ? among(double{}) : among(int64_t{});
}

/// The same, as the best of the best of each stretch.
int64_t extremeInLong(const Line& line, bool highest) {
  if (line.length <= static_cast<int64_t>(kStretch)) return extremeIn(line, highest);
  std::vector<int64_t> places((line.length + kStretch - 1) / kStretch);
  forEachStretch(line.length, [&](int64_t begin, int64_t end) {
    const int64_t place = extremeIn({line.array, line[begin], line.stride, end - begin}, highest);
    places[begin / kStretch] = place == kNullInteger ? begin : begin + place;
  });
  Array best(line.array.dtype, {std::ssize(places)});
  for (int64_t i = 0; i < best.size(); ++i) best.words[i] = line.array.words[line[places[i]]];
  const int64_t winner = extremeIn({best, 0, 1, best.size()}, highest);
  return winner == kNullInteger ? winner : places[winner];
}

/// `max(array, axis: k)` as in NumPy, or `max(a, b, …)` as in Python.
Value extreme(Call call, bool highest) {
  const llvm::ArrayRef<Value> given = call.arguments.drop_back();
  if (given.empty()) throw Error(Fault::Type, "there is nothing to compare");
  if (given.size() == 2 && given[0].integer() && given[1].integer() &&
      call.arguments.back().isNull())
    return given[(*given[0].integer() < *given[1].integer()) == highest ? 1 : 0];
  if (given.size() > 1 &&
      llvm::any_of(given, [](const Value& v) { return v.as<Array>() || v.as<List>(); })) {
    throw Error(Fault::Type, "several arguments must be single numbers")
        .help("name the axis with 'axis:', or use minimum(…) or maximum(…) on each element");
  }
  Ref<Array> array = toNumbers(given.size() == 1 ? given.front() : Value(given.vec()));
  if (array->dtype == Dtype::Bool) array = array->converted(Dtype::Int);
  const int64_t null =
      array->dtype == Dtype::Float ? std::bit_cast<int64_t>(Array::kNullReal) : kNullInteger;
  return reduce(*array, call.arguments.back(), array->dtype, [&](const Line& line) {
    const int64_t best = extremeInLong(line, highest);
    return best == kNullInteger ? null : array->words[line[best]];
  });
}

Value placeOfExtreme(Call call, bool highest) {
  return reduce(*toNumbers(call[0]), call[1], Dtype::Int,
                [&](const Line& line) { return extremeInLong(line, highest); });
}

Value holds(Call call, bool forAll) {
  return reduce(
      *toNumbers(call[0])->converted(Dtype::Bool), call[1], Dtype::Bool, [&](const Line& line) {
        const auto decides = [&](int64_t i) { return (line.array.words[line[i]] != 0) != forAll; };
        return (findFirst(line.length, decides) == static_cast<size_t>(line.length)) == forAll;
      });
}

Value cumulativeSum(Call call) {
  const Ref<Array> array = toNumbers(call[0]);
  const AxisSplit split = splitFor(*array, call[1]);
  const Ref<Array> sums = array->reshaped(call.has(1) ? array->shape : Shape{array->size()});
  sums->dtype = std::max(sums->dtype, Dtype::Int);
  for (int64_t before = 0; before < split.outer; ++before) {
    for (int64_t i = split.position(before, 1, 0); i < split.position(before + 1, 0, 0); ++i) {
      if (sums->dtype == Dtype::Float) {
        sums->store(i, sums->real(i - split.inner) + sums->real(i));
      } else {
        sums->store(i, addOrNull(sums->words[i - split.inner], sums->words[i]));
      }
    }
  }
  return refusingNan(sums, array);
}

constexpr BuiltinDefinition kDefinitions[] = {
    {"sum(array, axis?)", [](Call call) { return fold<addOrNull>(call, 0, std::plus<>()); }},
    {"prod(array, axis?)",
     [](Call call) { return fold<multiplyOrNull>(call, 1, std::multiplies<>()); }},
    {"mean(array, axis?)", [](Call call) { return reduceReals(call, meanOf); }},
    {"variance(array, axis?, ddof?)", [](Call call) { return spread(call, false); }},
    {"std(array, axis?, ddof?)", [](Call call) { return spread(call, true); }},
    {"min(..., axis?)", [](Call call) { return extreme(call, false); }},
    {"max(..., axis?)", [](Call call) { return extreme(call, true); }},
    {"argmin(array, axis?)", [](Call call) { return placeOfExtreme(call, false); }},
    {"argmax(array, axis?)", [](Call call) { return placeOfExtreme(call, true); }},
    {"any(array, axis?)", [](Call call) { return holds(call, false); }},
    {"all(array, axis?)", [](Call call) { return holds(call, true); }},
    {"cumsum(array, axis?)", cumulativeSum},
};

}  // namespace

BuiltinDefinitions reductionBuiltins() { return kDefinitions; }

}  // namespace spk
