#include "compiler/results/results.h"

#include "compiler/eval/interpreter.h"
#include "compiler/scaffold/deferred.h"

namespace spk {
namespace {

/// Times are integers unless the grid is finer than a step.
Ref<Array> inSteps(Shape shape, Buffer<int64_t> ticks, Tick ticksPerStep) {
  auto array = make<Array>(Dtype::Int, std::move(shape), std::move(ticks));
  if (ticksPerStep == 1) return array;
  Ref<Array> steps = array->converted(Dtype::Float);
  for (int64_t i = 0; i < steps->size(); ++i)
    steps->store(i, steps->real(i) / static_cast<double>(ticksPerStep));
  return steps;
}

/// The trains from `next` on, nested as `shape` says.
Value nestedTrains(const Reading& reading, llvm::ArrayRef<int64_t> shape, size_t& next,
                   Tick ticksPerStep) {
  if (shape.empty()) {
    const auto first = reading.integers.begin();
    Buffer<int64_t> ticks(first + reading.starts[next], first + reading.starts[next + 1]);
    ++next;
    const int64_t count = std::ssize(ticks);
    return inSteps({count}, std::move(ticks), ticksPerStep);
  }
  std::vector<Value> rows(shape.front());
  for (Value& row : rows) row = nestedTrains(reading, shape.drop_front(), next, ticksPerStep);
  return rows;
}

/// One array if the values have one shape, and a list otherwise.
Value stacked(std::vector<Value> values) {
  const auto shapeOf = [](const Value& value) -> std::optional<Shape> {
    if (const auto* array = value.as<Array>()) return array->shape;
    return value.object() ? std::nullopt : std::optional(Shape());
  };
  const std::optional<Shape> shape = shapeOf(values.front());
  const bool even =
      shape && llvm::all_of(values, [&](const Value& value) { return shapeOf(value) == shape; });
  return even ? Value(toArray(std::move(values))) : Value(std::move(values));
}

void checkIsData(const Value& output, Span readout) {
  forEachLeaf(output, [&](const Value& leaf) {
    const auto* array = leaf.as<Array>();
    if (array ? !array->holdsNeurons() : !leaf.object() || leaf.as<String>()) return;
    Error error = typeError("data from this readout", leaf).at(readout.location());
    throw array ? error.help("observe them, as in times(x) or count(x)") : error;
  });
}

class Results {
 public:
  Results(Interpreter& interpreter, const Manifest& manifest,
          llvm::MutableArrayRef<std::vector<Reading>> runs)
      : interpreter_(interpreter),
        manifest_(manifest),
        runs_(runs),
        decoded_(runs.size() * manifest.probes.size()) {}

  Value of(const std::string& name, const Value& output, Unfinished unfinished) {
    const Known first = inRun(output, 0);
    Value result = first.value;
    const Probe* cutShort = first.cutShort;
    if (first.varies && manifest_.runs > 1) {
      std::vector<Value> each = {first.value};
      for (size_t run = 1; run < runs_.size(); ++run) {
        const Known known = inRun(output, run);
        each.push_back(known.value);
        if (!cutShort) cutShort = known.cutShort;
      }
      result = std::move(each);
    }
    if (first.readout.file) checkIsData(result, first.readout);
    if (cutShort && unfinished == Unfinished::Surprising) {
      interpreter_.console().warn(
          {manifest_.origins[cutShort->location],
           fmt::format("the run ended before the window of '{}' did, so it is null", name)});
    }
    return result;
  }

 private:
  struct Known {
    Value value;
    bool varies = false;              ///< It depends on the run.
    const Probe* cutShort = nullptr;  ///< A window that it depends on, and that did not end.
    Span readout;                     ///< One that it holds the result of.
  };

  Known inRun(const Value& value, size_t run) {
    Known whole;
    whole.value = Rewriter([&](const Value& leaf) -> std::optional<Value> {
                    if (!leaf.as<Deferred>() && !leaf.as<PerRun>()) return std::nullopt;
                    const Known part = resolve(leaf, run);
                    whole.varies |= part.varies;
                    if (part.cutShort) whole.cutShort = part.cutShort;
                    if (part.readout.file) whole.readout = part.readout;
                    return part.value;
                  }).rewrite(value);
    return whole;
  }

  Known resolve(const Value& leaf, size_t run) {
    if (const auto* inRuns = leaf.as<PerRun>())
      return {inRuns->values[run % inRuns->values.size()], true};
    if (const auto* probed = deferredAs<Deferred::Probed>(leaf)) return decode(probed->probe, run);

    const auto* across = deferredAs<Deferred::Across>(leaf);
    const std::pair key(leaf.object(), across ? 0 : run);
    if (const auto known = computed_.find(key); known != computed_.end()) return known->second;
    return computed_[key] = across ? gather(across->inner)
                                   : compute(*deferredAs<Deferred::Computation>(leaf), run);
  }

  Known decode(size_t index, size_t run) {
    Reading& reading = runs_[run][index];
    std::optional<Value>& value = decoded_[run * manifest_.probes.size() + index];
    if (!value) value = valueOf(reading, manifest_.probes[index], manifest_.ticksPerStep);
    return {*value, true, reading.cutShort ? &manifest_.probes[index] : nullptr};
  }

  Known compute(const Deferred::Computation& readout, size_t run) {
    Known known = inRun(std::vector{readout.function, readout.arguments}, run);
    const std::vector<Value> parts = itemsOf(known.value);
    known.value = known.cutShort ? Value() : interpreter_.runReadout(parts[0], parts[1]);
    if (const auto* closure = parts[0].as<Closure>()) known.readout = closure->function.span;
    return known;
  }

  Known gather(const Value& inner) {
    Known all;
    std::vector<Value> values;
    for (size_t run = 0; run < runs_.size(); ++run) {
      const Known known = inRun(inner, run);
      values.push_back(known.value);
      if (known.cutShort) all.cutShort = known.cutShort;
      all.readout = known.readout;
    }
    if (!all.cutShort) all.value = stacked(std::move(values));
    return all;
  }

  Interpreter& interpreter_;
  const Manifest& manifest_;
  llvm::MutableArrayRef<std::vector<Reading>> runs_;
  std::vector<std::optional<Value>> decoded_;
  std::map<std::pair<const Object*, size_t>, Known> computed_;
};

}  // namespace

Value valueOf(Reading& reading, const Probe& probe, Tick ticksPerStep) {
  if (reading.cutShort) return {};
  if (!probe.keeps.empty()) return arrayOf(reading.reals, reading.shape);
  size_t next = 0;
  switch (probe.kind) {
    case Probe::Kind::Times: return nestedTrains(reading, reading.shape, next, ticksPerStep);
    case Probe::Kind::First:
    case Probe::Kind::Last:
      return unwrap(inSteps(reading.shape, std::move(reading.integers), ticksPerStep));
    case Probe::Kind::Voltage:
    case Probe::Kind::Weights: return unwrap(arrayOf(reading.reals, reading.shape));
    default: break;
  }
  if (probe.type.coding != Coding::Current)
    return unwrap(inSteps(reading.shape, std::move(reading.integers), 1));
  const Ref<Array> sums = arrayOf(reading.reals, reading.shape);
  const bool whole = llvm::all_of(reading.reals, [](double sum) { return sum == std::floor(sum); });
  return unwrap(whole ? sums->converted(Dtype::Int) : sums);
}

Value resultsOf(Interpreter& interpreter, const Value& outputs, const Manifest& manifest,
                llvm::MutableArrayRef<std::vector<Reading>> runs, Unfinished unfinished) {
  Results results(interpreter, manifest, runs);
  Record::Fields fields = outputs.as<Record>()->fields;
  for (auto& [name, value] : fields) {
    try {
      value = results.of(name, value, unfinished);
    } catch (const Error& error) {
      // A readout need not make sense of half a run, and the rest must still be kept.
      if (!interpreter.console().interrupted()) throw;
      interpreter.console().warn(
          {error.where(), fmt::format("the run was interrupted, so '{}' is null", name)});
      value = {};
    }
  }
  return recordOf(std::move(fields));
}

}  // namespace spk
