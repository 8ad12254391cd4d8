// Random data for building networks and tests. Each call is a pure function of its `seed`, the
// same on every platform: the standard fixes its generators, but not its distributions.
#include <numbers>
#include <random>

#include "compiler/builtins/builtin.h"
#include "compiler/values/broadcast.h"

namespace spk {
namespace {

using Call = const BuiltinCall&;

class Generator {
 public:
  explicit Generator(const Value& seed) {
    std::vector<uint32_t> halves;
    const Ref<Array> parts = toIntegers(seed);
    for (const uint64_t word : parts->words)
      halves.insert(halves.end(), {uint32_t(word), uint32_t(word >> 32)});
    std::seed_seq sequence(halves.begin(), halves.end());
    bits_.seed(sequence);
  }

  double uniform() { return static_cast<double>(bits_() >> 11) * 0x1p-53; }
  int64_t below(int64_t bound) {
    return static_cast<int64_t>(static_cast<__uint128_t>(bits_()) * bound >> 64);
  }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

 private:
  std::mt19937_64 bits_;
};

Value drawn(const Value& shape, const Value& seed, Dtype dtype, auto draw) {
  Generator generator(seed);
  auto result = make<Array>(dtype, toShape(shape));
  for (int64_t i = 0; i < result->size(); ++i) result->store(i, std::invoke(draw, generator));
  return unwrap(result);
}

Value integers(Call call) {
  const int64_t low = toInteger(call[0]);
  const int64_t choices = checkedAdd(toInteger(call[1]), -low);
  if (choices <= 0)
    throw Error(Fault::Value, "there is no integer from {} to below {}", low, low + choices);
  return drawn(call[2], call[3], Dtype::Int,
               [&](Generator& from) { return low + from.below(choices); });
}

Value permutation(Call call) {
  Generator generator(call[1]);
  Ref<Array> order = countingArray({toInteger(call[0])});
  for (int64_t i = 1; i < order->size(); ++i)
    std::swap(order->words[i], order->words[generator.below(i + 1)]);
  return order;
}

constexpr BuiltinDefinition kDefinitions[] = {
    {"random(shape, seed)",
     [](Call call) { return drawn(call[0], call[1], Dtype::Float, &Generator::uniform); }},
    {"random_normal(shape, seed)",
     [](Call call) { return drawn(call[0], call[1], Dtype::Float, &Generator::normal); }},
    {"random_integers(low, end, shape, seed)", integers},
    {"permutation(size, seed)", permutation},
};

}  // namespace

BuiltinDefinitions randomBuiltins() { return kDefinitions; }

}  // namespace spk
