#include "compiler/nir/stimulus.h"

#include <algorithm>
#include <bit>

#include "compiler/builtins/files.h"
#include "compiler/values/convert.h"
#include "runtime/support/limits.h"

namespace spk::nir {
namespace {

/// As many as a 32-bit float has.
constexpr int kMostDigits = 24;
constexpr int kLeastExponent = -1000;
constexpr int kMostExponent = 1000;

/// The exponent of a number's lowest binary digit.
int lowestDigitOf(double number) {
  constexpr int kDigits = std::numeric_limits<double>::digits;
  int exponent = 0;
  const auto digits = static_cast<uint64_t>(std::ldexp(std::frexp(number, &exponent), kDigits));
  return exponent - kDigits + std::countr_zero(digits);
}

int64_t linesOf(const Input& input) {
  return input.levels.empty() ? 0 : input.count() / std::ssize(input.levels);
}

}  // namespace

Value readStimulus(const std::filesystem::path& path) {
  try {
    const Ref<Array> numbers = toNumbers(readData(path));
    numbers->readFrom = [path](size_t /*element*/) { return Location{path}; };
    return numbers;
  } catch (Error& error) {
    error.at({path});
    throw;
  }
}

StimulusRows::StimulusRows(const Value& data, int64_t width)
    : numbers_(toNumbers(data)), width_(width) {
  if (width == 0) {
    throw Error(Fault::Name, "only a NIR graph or a TrueNorth model file takes a stimulus")
        .help("run a TrueNorth folder's model.json, or give a program's inputs with --input");
  }
  const Shape& shape = numbers_->shape;
  if (shape.empty() || sizeOf(llvm::makeArrayRef(shape).drop_front()) != width) {
    throw Error(Fault::Shape,
                "the stimulus has the shape {}, but the graph takes {} {} at each step",
                formatShape(shape), width, width == 1 ? "number" : "numbers")
        .at(numbers_->readFrom ? numbers_->readFrom(0) : Location())
        .help("give one sample, with a row for each step and a column for each input");
  }
  static_assert(kMaxElements <= std::numeric_limits<uint32_t>::max());
  nonzero_.resize(numbers_->size());
  uint32_t* next = nonzero_.data();
  for (uint32_t i = 0; const int64_t word : numbers_->words) {
    *next = i++;  // Without a branch, which spikes would make unpredictable.
    next += word != 0;
  }
  nonzero_.resize(next - nonzero_.data());
  for (const uint32_t i : nonzero_) {
    if (std::isfinite(numbers_->real(i))) continue;
    throw numbers_->blame(Error(Fault::Value, "a stimulus holds finite numbers"), i);
  }
}

void StimulusRows::forEachNonzero(int64_t first, int64_t lines, auto visit) const {
  auto next = nonzero_.begin();
  for (int64_t step = 0, row = first; next != nonzero_.end(); ++step, row += width_) {
    if (*next < row) next = std::lower_bound(next, nonzero_.end(), row);
    for (; next != nonzero_.end() && *next < row + lines; ++next) visit(step, *next - row, *next);
  }
}

std::vector<double> StimulusRows::levelsFor(int64_t first, int64_t lines) const {
  double largest = 0;
  int lowest = kMostExponent;
  bool negative = false;
  forEachNonzero(first, lines, [&](int64_t /*step*/, int64_t /*line*/, int64_t i) {
    const double number = numbers_->real(i);
    if (number == 0) return;
    negative |= number < 0;
    largest = std::max(largest, std::abs(number));
    lowest = std::min(lowest, number == 1 ? 0 : lowestDigitOf(std::abs(number)));
  });
  if (largest == 0) return {1};
  const int end = std::clamp(std::ilogb(largest) + 1, kLeastExponent, kMostExponent);
  std::vector<double> levels;
  for (int digit = std::clamp(lowest, end - kMostDigits, end - 1); digit < end; ++digit)
    levels.push_back(std::ldexp(1, digit));
  if (negative) levels.push_back(-std::ldexp(1, end));  // Two's complement.
  return levels;
}

std::vector<Spike> StimulusRows::encode(const Input& input, int64_t first) const {
  const int64_t lanes = std::ssize(input.levels);
  const int64_t lines = linesOf(input);
  const bool isSigned = input.levels.back() < 0;
  const int digits = static_cast<int>(std::min<int64_t>(lanes - isSigned, kMostDigits));
  const double unit = input.levels.front();
  const double end = std::ldexp(1, digits);
  const double least = isSigned ? -end : 0;

  std::vector<Spike> spikes;
  spikes.reserve(nonzero_.size() * lines / width_);
  forEachNonzero(first, lines, [&](int64_t step, int64_t line, int64_t i) {
    const double units = numbers_->real(i) / unit;
    if (!(units >= least && units < end) || (digits < kMostDigits && units != std::floor(units))) {
      throw numbers_->blame(
          Error(Fault::Value, "the input '{}' takes multiples of {} from {} to {}, and not {}",
                input.name, unit, least * unit, (end - 1) * unit, numbers_->real(i))
              .help("compile it with this stimulus, or with one that has as wide a range"),
          i);
    }
    const int64_t word = std::llround(std::min(units, end - 1));
    for (int64_t lane = 0; lane < lanes; ++lane) {
      if (word >> lane & 1) spikes.push_back({step, NeuronId(input.first + line * lanes + lane)});
    }
  });
  return spikes;
}

EncodedStimulus encodeStimulus(const Manifest& manifest, const Value& data) {
  int64_t width = 0;
  for (const Input& input : manifest.inputs) width += linesOf(input);
  const StimulusRows rows(data, width);
  EncodedStimulus encoded{.steps = rows.steps()};
  for (size_t i = 0, first = 0; i < manifest.inputs.size();
       first += linesOf(manifest.inputs[i++])) {
    if (linesOf(manifest.inputs[i]) > 0) encoded.trains[i] = rows.encode(manifest.inputs[i], first);
  }
  return encoded;
}

}  // namespace spk::nir
