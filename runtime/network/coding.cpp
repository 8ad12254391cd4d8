#include "runtime/network/coding.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <stdexcept>

namespace spk {
namespace {

constexpr std::array<std::string_view, kCodingCount> kNames = {
    "temporal_l", "temporal_b", "unary_l", "unary_b", "binary_l", "binary_b", "rate",
    "population", "word",       "one_hot", "current", "raster",   "undefined"};

}  // namespace

std::string_view nameOf(Coding coding) { return kNames.at(static_cast<size_t>(coding)); }

std::optional<Coding> codingNamed(std::string_view name) {
  const auto* found = std::ranges::find(kNames, name);
  if (found == kNames.end()) return std::nullopt;
  return static_cast<Coding>(found - kNames.begin());
}

int64_t SignalType::bits() const {
  return std::max<int64_t>(1, std::bit_width(static_cast<uint64_t>(max)));
}

int64_t SignalType::lanes() const {
  switch (coding) {
    case Coding::Population: return max;
    case Coding::Word: return bits();
    case Coding::OneHot: return max + 1;
    default: return 1;
  }
}

int64_t SignalType::steps() const {
  switch (coding) {
    case Coding::TemporalL:
    case Coding::TemporalB: return max + 1;
    case Coding::UnaryL:
    case Coding::UnaryB: return std::max<int64_t>(max, 1);
    case Coding::BinaryL:
    case Coding::BinaryB: return bits();
    default: return hasFreeLength(coding) ? std::max<int64_t>(freeSteps, 1) : 1;
  }
}

Shape SignalType::neuronShape() const {
  Shape neurons = shape;
  if (hasLanes(coding)) neurons.push_back(lanes());
  return neurons;
}

SignalType SignalType::as(Coding other) const {
  if (other == coding) return *this;
  SignalType type = *this;
  type.coding = other;
  type.freeSteps = other == Coding::Rate ? max : hasFreeLength(other) ? steps() : 0;
  return type;
}

std::string SignalType::describe() const {
  std::string text = fmt::format("{}{}", nameOf(coding), shape.empty() ? "" : formatShape(shape));
  if (min != 0) text += fmt::format(" min {}", min);
  if (isNumeric(coding)) text += fmt::format(" max {}", max);
  return nullable ? text + " or null" : text;
}

void SignalType::encode(int64_t value, llvm::function_ref<void(CodedSpike)> emit) const {
  if (value == kNullInteger) return;
  const auto eachUnit = [&](auto place) {
    for (int64_t unit = 0; unit < value; ++unit) emit(place(unit));
  };
  const auto eachBit = [&](auto place) {
    for (int64_t bit = 0; bit < bits(); ++bit) {
      if ((value >> bit) & 1) emit(place(bit));
    }
  };
  switch (coding) {
    case Coding::TemporalL: return emit({0, value});
    case Coding::TemporalB: return emit({0, max - value});
    case Coding::OneHot: return emit({value, 0});
    case Coding::Rate:
    case Coding::UnaryL: return eachUnit([](int64_t i) { return CodedSpike{0, i}; });
    case Coding::UnaryB: return eachUnit([&](int64_t i) { return CodedSpike{0, max - value + i}; });
    case Coding::Population: return eachUnit([](int64_t i) { return CodedSpike{i, 0}; });
    case Coding::BinaryL: return eachBit([](int64_t i) { return CodedSpike{0, i}; });
    case Coding::BinaryB: return eachBit([&](int64_t i) { return CodedSpike{0, bits() - 1 - i}; });
    case Coding::Word: return eachBit([](int64_t i) { return CodedSpike{i, 0}; });
    default: throw std::logic_error("this coding has no encoder");
  }
}

int64_t SignalType::decode(int64_t value, CodedSpike spike) const {
  if (carriesNull(coding) && value != kNullInteger) return value;
  switch (coding) {
    case Coding::TemporalL: return spike.step;
    case Coding::TemporalB: return max - spike.step;
    case Coding::OneHot: return spike.lane;
    case Coding::BinaryL: return value | (int64_t{1} << spike.step);
    case Coding::BinaryB: return value | (int64_t{1} << (bits() - 1 - spike.step));
    case Coding::Word: return value | (int64_t{1} << spike.lane);
    default: return value + 1;
  }
}

}  // namespace spk
