// Built-ins for elementwise mathematics.
#include <numbers>
#include <numeric>

#include "compiler/builtins/builtin.h"
#include "compiler/values/broadcast.h"

namespace spk {
namespace {

using Call = const BuiltinCall&;
using RealFunction = double (*)(double);

Value mapReals(const Value& value, RealFunction function) {
  return mapElements(value, NoOperation(), function);
}

template <RealFunction Function>
Value onReals(Call call) {
  return mapReals(call[0], Function);
}

template <RealFunction Rounding>
Value toWhole(Call call) {
  const Ref<Array> array = toNumbers(call[0]);
  const Ref<Array> whole =
      array->dtype == Dtype::Float ? toArray(mapReals(array, Rounding)) : array;
  return unwrap(whole->converted(Dtype::Int));
}

Value round(Call call) {
  if (!call.has(1)) return toWhole<std::nearbyint>(call);
  // Only powers of ten above 1 are exact.
  const auto digits = static_cast<double>(toInteger(call[1]));
  const double scale = std::pow(10.0, std::min(std::abs(digits), 308.0));
  return mapElements(call[0], NoOperation(), [=](double x) {
    if (digits < 0) return std::nearbyint(x / scale) * scale;
    return std::isfinite(x * scale) ? std::nearbyint(x * scale) / scale : x;
  });
}

Value lesser(const Value& a, const Value& b) {
  const auto pick = [](auto x, auto y) { return std::min(x, y); };
  return combineElements(a, b, pick, pick);
}

Value greater(const Value& a, const Value& b) {
  const auto pick = [](auto x, auto y) { return std::max(x, y); };
  return combineElements(a, b, pick, pick);
}

Value absolute(Call call) {
  const auto magnitude = [](auto x) { return std::abs(x); };
  return mapElements(call[0], magnitude, magnitude);
}

Value sign(Call call) {
  const auto signOf = [](auto x) -> int64_t { return x > 0 ? 1 : x < 0 ? -1 : 0; };
  return mapElements(call[0], signOf, signOf);
}

Value bitLength(Call call) {
  const auto digits = [](int64_t x) -> int64_t { return std::bit_width<uint64_t>(std::abs(x)); };
  return mapElements(call[0], digits, NoOperation());
}

Value greatestCommonDivisor(Call call) {
  return combineElements(
      call[0], call[1], [](int64_t a, int64_t b) { return std::gcd(a, b); }, NoOperation());
}

Value angle(Call call) {
  return combineElements(call[0], call[1], NoOperation(),
                         [](double y, double x) { return std::atan2(y, x); });
}

constexpr BuiltinDefinition kDefinitions[] = {
    {"pi", [](Call) -> Value { return std::numbers::pi; }},
    {"inf", [](Call) -> Value { return std::numeric_limits<double>::infinity(); }},
    {"abs(x)", absolute},
    {"sign(x)", sign},
    {"floor(x)", toWhole<std::floor>},
    {"ceil(x)", toWhole<std::ceil>},
    {"round(x, digits?)", round},
    {"sqrt(x)", onReals<std::sqrt>},
    {"exp(x)", onReals<std::exp>},
    {"log(x)", onReals<std::log>},
    {"log2(x)", onReals<std::log2>},
    {"log10(x)", onReals<std::log10>},
    {"sin(x)", onReals<std::sin>},
    {"cos(x)", onReals<std::cos>},
    {"tan(x)", onReals<std::tan>},
    {"asin(x)", onReals<std::asin>},
    {"acos(x)", onReals<std::acos>},
    {"atan(x)", onReals<std::atan>},
    {"tanh(x)", onReals<std::tanh>},
    {"erf(x)", onReals<std::erf>},
    {"atan2(y, x)", angle},
    {"minimum(a, b)", [](Call call) { return lesser(call[0], call[1]); }},
    {"maximum(a, b)", [](Call call) { return greater(call[0], call[1]); }},
    {"clip(x, low, high)", [](Call call) { return lesser(greater(call[0], call[1]), call[2]); }},
    {"bit_length(x)", bitLength},
    {"gcd(a, b)", greatestCommonDivisor},
};

}  // namespace

BuiltinDefinitions mathBuiltins() { return kDefinitions; }

}  // namespace spk
