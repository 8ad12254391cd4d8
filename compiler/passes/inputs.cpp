#include "compiler/passes/inputs.h"

#include <llvm/ADT/DenseMap.h>

#include <algorithm>

#include "compiler/scaffold/spike_limit.h"
#include "compiler/scaffold/templates.h"
#include "compiler/values/convert.h"
#include "compiler/values/indexing.h"
#include "runtime/support/limits.h"

namespace spk {
namespace {

/// Adds the lines of `value`, counting them in `lines`, and returns their shape.
Shape collectLines(const Value& value, uint32_t& lines, SpikeTimes& into, int depth) {
  checkNesting(depth);
  if (!value.as<List>() && !value.as<Array>()) throw typeError("a list of spike times", value);
  const std::vector<Value> items = itemsOf(value);
  if (std::ranges::none_of(items, &Value::object)) {
    for (const Value& item : items) {
      if (item.isNull()) continue;
      const double step = toReal(item);
      if (step < 0 || std::isinf(step))
        throw Error(Fault::Value, "a spike cannot be at step {}", step);
      into.spikes.emplace_back(lines, step);
    }
    ++lines;
    return {};
  }
  std::optional<Shape> inner;
  for (const Value& item : items) {
    const Shape shape = collectLines(item, lines, into, depth + 1);
    if (inner && shape != *inner) throw Error(Fault::Shape, "these lists of lines nest unevenly");
    inner = shape;
  }
  Shape shape = inner.value_or(Shape());
  shape.insert(shape.begin(), std::ssize(items));
  return shape;
}

/// Axes of length 1 do not count: a file gives a vector as one row or one column.
void checkShape(const Input& input, Shape given, Shape wanted) {
  const Error mismatch(Fault::Shape, "the input '{}' has shape {}, but was given {}", input.name,
                       formatShape(wanted), formatShape(given));
  llvm::erase_value(given, 1);
  llvm::erase_value(wanted, 1);
  if (given != wanted) throw Error(mismatch);
}

std::vector<Spike> encodeTimes(const Input& input, const Value& data, TimeGrid& grid) {
  const SpikeTimes times(data);
  checkShape(input, times.shape, input.type.shape);
  std::vector<Spike> spikes;
  for (const auto& [line, step] : times.spikes) {
    if (input.windowed && step >= static_cast<double>(input.type.steps())) {
      throw Error(Fault::Value, "step {} is outside the window of '{}', which has {} steps", step,
                  input.name, input.type.steps())
          .help("make room with spikes(…, steps: N)");
    }
    spikes.push_back({grid.ticksIn(step), NeuronId{input.first + line}});
  }
  return spikes;
}

std::vector<Spike> encodeBits(const Input& input, const Value& data, Tick ticksPerStep) {
  const Ref<Array> bits = toIntegers(data);
  const int64_t steps = input.type.freeSteps;
  Shape wanted = input.type.shape;
  wanted.push_back(steps);
  checkShape(input, bits->shape, wanted);
  std::vector<Spike> spikes;
  for (int64_t i = 0; i < bits->size(); ++i) {
    if (bits->words[i] == 0) continue;
    if (bits->words[i] != 1) {
      throw bits->blame(Error(Fault::Value, "a raster holds 0 and 1, not {}", bits->words[i]), i);
    }
    spikes.push_back({ticksIn(i % steps, ticksPerStep), NeuronId(input.first + i / steps)});
  }
  return spikes;
}

void checkValue(const Input& input, const Array& values, int64_t i) {
  const int64_t value = values.words[i];
  if (values.isNull(i)) {
    if (input.type.nullable) return;
    throw values.blame(Error(Fault::Value, "the input '{}' cannot be null", input.name)
                           .help("allow that with value(…, nullable: true)"),
                       i);
  }
  const int64_t highest = input.type.max + input.least;
  if (value >= input.least && value <= highest) return;
  const bool above = value > highest;
  throw values.blame(Error(Fault::Value, "{} is {} {} of the input '{}', which is {}", value,
                           above ? "above the" : "below the", above ? "max" : "min", input.name,
                           above ? highest : input.least),
                     i);
}

std::vector<Spike> encodeValues(const Input& input, const Value& data, Tick ticksPerStep) {
  const Ref<Array> numbers = toNumbers(data);
  checkShape(input, typeOfConstant(*numbers).shape, input.type.shape);
  const Ref<Array> values = numbers->converted(Dtype::Int);
  const int64_t lanes = input.type.lanes();
  for (int64_t i = 0; i < values->size(); ++i) checkValue(input, *values, i);
  checkSpikeCount(input.type.coding, *values);
  std::vector<Spike> spikes;
  for (int64_t i = 0; i < values->size(); ++i) {
    if (values->isNull(i)) continue;
    input.type.encode(values->words[i] - input.least, [&](CodedSpike spike) {
      if (std::ssize(spikes) == kMaxNeurons || ticksIn(spike.step, ticksPerStep) == kNever) {
        throw Error(Fault::Limit, "these values are too large for {}", nameOf(input.type.coding));
      }
      spikes.push_back({spike.step * ticksPerStep, NeuronId(input.first + i * lanes + spike.lane)});
    });
  }
  return spikes;
}

}  // namespace

SpikeTimes::SpikeTimes(const Value& lines) {
  uint32_t count = 0;
  shape = collectLines(lines, count, *this, 0);
}

std::vector<Spike> encodeInput(const Input& input, const Value& data, TimeGrid& grid) {
  switch (input.type.coding) {
    case Coding::Undefined: return encodeTimes(input, data, grid);
    case Coding::Raster: return encodeBits(input, data, grid.ticksPerStep());
    default: return encodeValues(input, data, grid.ticksPerStep());
  }
}

InputTrains encodeInputs(const Manifest& manifest,
                         std::span<const std::pair<std::string, Value>> given) {
  llvm::SmallDenseMap<llvm::StringRef, size_t> numbers;
  for (size_t i = 0; i < manifest.inputs.size(); ++i) {
    if (!manifest.inputs[i].fixed) numbers.try_emplace(manifest.inputs[i].name, i);
  }
  InputTrains trains;
  for (const auto& [name, data] : given) {
    const auto found = numbers.find(name);
    if (found == numbers.end()) {
      std::vector<std::string> names;
      for (const Input& input : manifest.inputs) {
        if (!input.fixed) names.push_back(input.name);
      }
      throw Error(Fault::Name, "there is no input '{}'", name).help(suggestName(name, names));
    }
    const Input& input = manifest.inputs[found->second];
    try {
      TimeGrid grid(manifest.ticksPerStep);
      trains[found->second] = encodeInput(input, data, grid);
    } catch (Error& error) {
      if (input.count() > 0) error.at(manifest.origins.locationOf(input.first));
      throw;
    }
  }
  return trains;
}

}  // namespace spk
