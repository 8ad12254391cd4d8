// NumPy's broadcasting, and the elementwise loops that stand on it.
#pragma once

#include "compiler/values/convert.h"
#include "runtime/support/parallel.h"

namespace spk {

Shape broadcastShapes(const Shape& a, const Shape& b);

/// For each axis of a result, how far along an array each of its places lies.
using Offsets = std::vector<Buffer<int64_t>>;

/// `offsets[0][i] + offsets[1][j] + …`, for every i, j, … in row-major order.
Buffer<int64_t> outerSums(Offsets offsets);
/// `count` offsets that are `stride` apart.
Buffer<int64_t> strided(int64_t count, int64_t stride);
Shape stridesOf(const Shape& shape);
/// The elements at `positions`, in the given shape.
Ref<Array> gather(const Array& array, Buffer<int64_t> positions, Shape shape);
/// The elements at the `outerSums`.
Ref<Array> gather(const Array& array, Offsets offsets, Shape shape);
Ref<Array> broadcastTo(const Ref<Array>& array, const Shape& shape);

/// An array seen in a larger shape. A single element is not copied out.
class Broadcast {
 public:
  Broadcast(const Ref<Array>& array, const Shape& shape);

  int64_t word(int64_t i) const { return words_[i * step_]; }
  double real(int64_t i) const {
    if (holdsReals_) return std::bit_cast<double>(word(i));
    return word(i) == kNullInteger ? Array::kNullReal : static_cast<double>(word(i));
  }
  bool isNull(int64_t i) const { return std::isnan(real(i)); }
  Error blame(Error error, int64_t i) const { return array_->blame(std::move(error), i * step_); }

 private:
  Ref<Array> array_;
  const int64_t* words_;
  int64_t step_;
  bool holdsReals_;
};

/// Among floats NaN stands for null, so a result may hold one only if an operand does.
Value refusingNan(Value result, llvm::ArrayRef<Ref<Array>> operands);

/// A number as an array stores it.
inline int64_t wordOf(double real) { return std::bit_cast<int64_t>(real); }
int64_t wordOf(std::integral auto whole) { return whole; }

/// Given in place of an operation on integers, which then become floats, or on floats, which are
/// then refused.
struct NoOperation {};

namespace detail {

template <typename Result>
constexpr Dtype kDtypeOf = std::same_as<Result, bool>     ? Dtype::Bool
                           : std::same_as<Result, double> ? Dtype::Float
                                                          : Dtype::Int;

[[noreturn]] void refuseNan();
[[noreturn]] void refuseOverflow();

template <typename Result>
Result checked(Result result) {
  if constexpr (std::same_as<Result, double>) {
    if (std::isnan(result)) refuseNan();
  } else if constexpr (std::same_as<Result, int64_t>) {
    if (result == kNullInteger) refuseOverflow();
  }
  return result;
}

/// Null in gives null out, or false from a comparison.
template <typename Compute, typename IsNull>
Value fill(const Shape& shape, IsNull isNull, Compute compute) {
  using Result = decltype(compute(0));
  constexpr Result kNull = [] {
    if constexpr (std::same_as<Result, double>) return Array::kNullReal;
    if constexpr (std::same_as<Result, int64_t>) return kNullInteger;
    if constexpr (std::same_as<Result, bool>) return false;
  }();
  auto result = make<Array>(kDtypeOf<Result>, shape);
  setEach(result->words,
          [&](int64_t i) { return wordOf(isNull(i) ? kNull : checked(compute(i))); });
  return unwrap(std::move(result));
}

}  // namespace detail

template <typename OnIntegers, typename OnReals>
Value mapElements(const Value& value, OnIntegers onIntegers, OnReals onReals) {
  if constexpr (!std::same_as<OnIntegers, NoOperation>) {
    if (value.integer()) return detail::checked(onIntegers(*value.integer()));
  }
  if constexpr (!std::same_as<OnReals, NoOperation>) {
    if (value.real() || value.integer()) return detail::checked(onReals(toReal(value)));
  }
  const Ref<Array> a = toNumbers(value);
  const auto isNull = [&](int64_t i) { return a->isNull(i); };
  if constexpr (!std::same_as<OnIntegers, NoOperation>) {
    if (a->dtype != Dtype::Float) {
      return detail::fill(a->shape, isNull, [&](int64_t i) { return onIntegers(a->words[i]); });
    }
  }
  if constexpr (std::same_as<OnReals, NoOperation>) {
    throw Error(Fault::Type, "expected integers, found floats");
  } else {
    return detail::fill(a->shape, isNull, [&](int64_t i) { return onReals(a->real(i)); });
  }
}

template <typename OnIntegers, typename OnReals>
Value combineElements(const Value& left, const Value& right, OnIntegers onIntegers,
                      OnReals onReals) {
  constexpr bool kOnIntegers = !std::same_as<OnIntegers, NoOperation>;
  constexpr bool kOnReals = !std::same_as<OnReals, NoOperation>;
  if constexpr (kOnIntegers) {
    if (left.integer() && right.integer()) {
      return detail::checked(onIntegers(*left.integer(), *right.integer()));
    }
  }
  if constexpr (kOnReals) {
    if (left.isNumber() && right.isNumber() && (!kOnIntegers || left.real() || right.real())) {
      return detail::checked(onReals(toReal(left), toReal(right)));
    }
  }

  const Ref<Array> leftArray = toNumbers(left);
  const Ref<Array> rightArray = toNumbers(right);
  const Shape shape = broadcastShapes(leftArray->shape, rightArray->shape);
  const Broadcast a(leftArray, shape);
  const Broadcast b(rightArray, shape);
  if constexpr (kOnIntegers) {
    if (leftArray->dtype != Dtype::Float && rightArray->dtype != Dtype::Float) {
      return detail::fill(
          shape, [&](int64_t i) { return a.word(i) == kNullInteger || b.word(i) == kNullInteger; },
          [&](int64_t i) { return onIntegers(a.word(i), b.word(i)); });
    }
  }
  if constexpr (kOnReals) {
    return detail::fill(
        shape, [&](int64_t i) { return a.isNull(i) || b.isNull(i); },
        [&](int64_t i) { return onReals(a.real(i), b.real(i)); });
  } else {
    throw Error(Fault::Type, "expected integers, found floats");
  }
}

inline int64_t checkedAdd(int64_t a, int64_t b) {
  if (__builtin_add_overflow(a, b, &a) || a == kNullInteger) detail::refuseOverflow();
  return a;
}

inline int64_t checkedMultiply(int64_t a, int64_t b) {
  if (__builtin_mul_overflow(a, b, &a) || a == kNullInteger) detail::refuseOverflow();
  return a;
}

}  // namespace spk
