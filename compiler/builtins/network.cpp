// Built-ins for inputs, settings and observers.
#include "compiler/builtins/builtin.h"
#include "compiler/eval/interpreter.h"
#include "compiler/nir/import.h"
#include "compiler/passes/inputs.h"
#include "compiler/scaffold/deferred.h"
#include "compiler/values/broadcast.h"
#include "runtime/support/limits.h"

namespace spk {
namespace {

using Call = const BuiltinCall&;

Circuit& circuitOf(Call call) { return call.interpreter.linker().circuit(); }

/// Gives the stimulus the type that holds its data in every run.
Ref<Stimulus> stimulusOf(Stimulus::Form form, const Value& data,
                         llvm::function_ref<SignalType(const Value&)> typeOf) {
  auto stimulus = make<Stimulus>();
  stimulus->form = form;
  stimulus->data = data;
  SignalType& all = stimulus->type;
  forEachRun(data, [&](llvm::ArrayRef<Value> inRun) {
    const SignalType type = typeOf(inRun.front());
    all = {type.coding,
           type.shape,
           std::max(all.max, type.max),
           std::min(all.min, type.min),
           all.nullable || type.nullable,
           std::max(all.freeSteps, type.freeSteps)};
    return Value();
  });
  return stimulus;
}

Value spikes(Call call) {
  Ref<Stimulus> stimulus = stimulusOf(Stimulus::Form::SpikeTimes, call[0], [](const Value& lines) {
    const SpikeTimes times(lines);
    double latest = 0;
    for (const auto& spike : times.spikes)
      latest = std::max(latest, std::min(spike.second, 0x1p61));
    return SignalType{.coding = Coding::Raster,
                      .shape = times.shape,
                      .freeSteps = static_cast<int64_t>(latest) + 1};
  });
  stimulus->type.freeSteps =
      std::clamp<int64_t>(call.integerOr(1, 0), stimulus->type.freeSteps, kOpenWindow - 1);
  stimulus->codingGiven = true;
  return stimulus;
}

Value value(Call call) {
  Ref<Stimulus> stimulus = stimulusOf(Stimulus::Form::Values, call[0], [](const Value& data) {
    return typeOfConstant(*toNumbers(data));
  });
  SignalType& type = stimulus->type;
  const int64_t least = stimulus->least = std::min<int64_t>(0, call.integerOr(2, type.min));
  const int64_t max = call.integerOr(1, type.max);
  if (max < 0 || checkedAdd(max, -least) > kMaxSignalValue) {
    throw Error(Fault::Value, "a signal's max is from 0 to below 2^62, not {}", max);
  }
  if (type.min < 0 && !call.has(2)) {
    throw Error(Fault::Value, "{} is negative", type.min).help("allow negative values with 'min:'");
  }
  type = {Coding::Undefined, type.shape, max - least, 0,
          call.has(3) ? toTruth(call[3]) : type.nullable};
  return stimulus;
}

Value subtract(Call call) {
  auto subtraction = make<Subtraction>();
  subtraction->amount = toNumbers(call[0]);
  return subtraction;
}

Value tunable(Call call) {
  auto result = make<TunableValue>();
  result->values = toNumbers(call[0]);
  result->min = toReal(call[1]);
  result->max = toReal(call[2]);
  if (!std::isfinite(result->max - result->min))
    throw Error(Fault::Value, "a tunable's range must be finite");
  result->check(*result->values);
  call.interpreter.linker().templates().forget();
  return result;
}

Value ruleOf(Call call, Plasticity plasticity) {
  plasticity.min = call.realOr(call.arguments.size() - 2, std::numeric_limits<double>::lowest());
  plasticity.max = call.realOr(call.arguments.size() - 1, std::numeric_limits<double>::max());
  if (plasticity.min > plasticity.max || plasticity.tau <= 0 ||
      !std::isfinite(plasticity.potentiation + plasticity.depression)) {
    throw Error(Fault::Value, "a rule needs finite rates, tau above 0, and min at most max");
  }
  auto rule = make<Rule>();
  rule->plasticity = std::move(plasticity);
  call.interpreter.linker().templates().forget();
  return rule;
}

Value stdp(Call call) {
  const double potentiation = call.realOr(0, 0.01);
  return ruleOf(call, {Plasticity::Rule::Stdp, potentiation, call.realOr(1, potentiation),
                       call.realOr(2, 100)});
}

Value runIndex(Call call) {
  const std::optional<int64_t> runs = circuitOf(call).runs;
  if (!runs) {
    throw Error(Fault::Name, "run_index has no meaning here")
        .help("use it after 'runs N', outside any brick, and pass on what depends on it");
  }
  auto indices = make<PerRun>();
  for (int64_t run = 0; run < *runs; ++run) indices->values.emplace_back(run);
  return indices;
}

Value targetName(Call call) {
  const Target* target = call.interpreter.options().target;
  return target ? Value(std::string(target->name())) : Value();
}

Value observed(Call call, Probe::Kind kind, Value subject, Value clock = {}) {
  return make<Deferred>(
      Deferred::Observation{kind, std::move(subject), std::move(clock), call.interpreter.blame()});
}

Value neuronsOf(Call call, size_t argument) {
  const Ref<Array> neurons = toNeurons(call[argument]);
  circuitOf(call).checkOwn(*neurons);
  return neurons;
}

template <Probe::Kind Kind>
Value observe(Call call) {
  return observed(call, Kind, neuronsOf(call, 0));
}

Value count(Call call) {
  if (!call.has(1)) return observe<Probe::Kind::Count>(call);
  const Value clock = call[1].object() ? neuronsOf(call, 1) : call[1];
  if (clock.object() ? clock.as<Array>()->size() != 1 : toReal(clock) <= 0) {
    throw Error(Fault::Value, "'per' is one neuron, or a positive number of steps");
  }
  return observed(call, Probe::Kind::BinnedCount, neuronsOf(call, 0), clock);
}

Value weights(Call call) {
  if (!call[0].as<Rule>()) throw typeError("the rule that the synapses learn by", call[0]);
  return observed(call, Probe::Kind::Weights, call[0]);
}

Value junction(Call call) {
  return circuitOf(call).addJunctions(call.has(0) ? toShape(call[0]) : Shape(),
                                      call.interpreter.blame());
}

Value pulseAt(Call call, const Value& when) {
  Circuit& circuit = circuitOf(call);
  return circuit.arrayOf(
      circuit.pulse(call.interpreter.linker().timeOf(when), call.interpreter.blame()));
}

Value moment(Call call) {
  Linker& linker = call.interpreter.linker();
  return linker.valueOf(linker.timeOf(call[0]));
}

Value addNir(Call call) {
  nir::Request request{.subtracts = toTruth(call[4])};
  if (call.has(3)) request.dt = toReal(call[3]);
  return nir::addGraph(call.interpreter.pathOf(call[0]), request, *neuronsOf(call, 1).as<Array>(),
                       std::clamp<int64_t>(toInteger(call[2]), 1, kOpenWindow), call.interpreter);
}

constexpr BuiltinDefinition kDefinitions[] = {
    {"spikes(times, steps?)", spikes, Effect::Network},
    {"value(values, max?, min?, nullable?)", value, Effect::Network},
    {"subtract(amount)", subtract, Effect::Network},
    {"tunable(values, min, max)", tunable, Effect::Network},
    {"hebbian(rate?, min?, max?)",
     [](Call call) {
       return ruleOf(call, {Plasticity::Rule::Hebbian, call.realOr(0, 1)});
     },
     Effect::Network},
    {"stdp(potentiation?, depression?, tau?, min?, max?)", stdp, Effect::Network},
    {"target_name", targetName, Effect::Host},
    {"run_index", runIndex, Effect::Network},
    {"begin", [](Call call) { return pulseAt(call, 0); }, Effect::Network},
    {"pulse(when)", [](Call call) { return pulseAt(call, call[0]); }, Effect::Network},
    {"moment(neuron)", moment, Effect::Network},
    {"junction(shape?)", junction, Effect::Network},
    {"add_nir(path, inputs, steps, dt?, subtracts?)", addNir, Effect::Network},
    {"times(neurons)", observe<Probe::Kind::Times>, Effect::Network},
    {"first(neurons)", observe<Probe::Kind::First>, Effect::Network},
    {"last(neurons)", observe<Probe::Kind::Last>, Effect::Network},
    {"voltage(neurons)", observe<Probe::Kind::Voltage>, Effect::Network},
    {"count(neurons, per?)", count, Effect::Network},
    {"weights(rule)", weights, Effect::Network},
    {"across(value)", [](Call call) -> Value { return make<Deferred>(Deferred::Across{call[0]}); },
     Effect::Network},
};

}  // namespace

BuiltinDefinitions networkBuiltins() { return kDefinitions; }

}  // namespace spk
