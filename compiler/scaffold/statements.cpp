#include "compiler/scaffold/statements.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "compiler/values/broadcast.h"
#include "runtime/support/limits.h"

namespace spk {
namespace {

/// A number that describes a neuron or a synapse.
struct Parameter {
  std::string_view name;
  double Neuron::*field = nullptr;
  bool isFraction = false;
  std::optional<Tunable::Field> tunable;
};

constexpr Parameter kWeight{.name = "weight", .tunable = Tunable::Field::Weight};
constexpr Parameter kDelay{"delay"};
constexpr std::array kNeuronParameters = {
    Parameter{"threshold", &Neuron::threshold, false, Tunable::Field::Threshold},
    Parameter{"decay", &Neuron::decay, true},
    Parameter{"bias", &Neuron::bias, false, Tunable::Field::Bias},
    Parameter{"reset", &Neuron::reset},
    Parameter{"initial", &Neuron::initial},
    Parameter{"p", &Neuron::p, true, Tunable::Field::Probability},
    Parameter{"current_decay", &Neuron::currentDecay, true},
};

Error unknownSetting(std::string_view name, const std::vector<std::string>& known) {
  const std::string suggestion = suggestName(name, known);
  return Error(Fault::Name, "unknown setting '{}'", name)
      .help(suggestion.empty() ? "the settings here are " + llvm::join(known, ", ") : suggestion);
}

/// The numbers of a setting, whether it is tunable or not.
Ref<Array> numbersFor(const Parameter& parameter, const Value& value) {
  const auto* tunable = value.as<TunableValue>();
  if (tunable && !parameter.tunable) {
    throw Error(Fault::Type, "'{}' cannot be tunable", parameter.name)
        .help("thresholds, biases, probabilities and weights can");
  }
  if (tunable && parameter.isFraction) {
    numbersFor(parameter, std::vector<Value>{tunable->min, tunable->max});
  }
  Ref<Array> numbers = tunable ? tunable->values : toNumbers(value);
  const int64_t bad = findFirst(numbers->size(), [&](int64_t i) {
    const double number = numbers->real(i);
    return !(parameter.isFraction ? number >= 0 && number <= 1 : std::isfinite(number));
  });
  if (bad == numbers->size()) return numbers;
  throw numbers->blame(Error(Fault::Value, "'{}' must be {}, but it is {}", parameter.name,
                             parameter.isFraction ? "from 0 to 1" : "a finite number",
                             numbers->isNull(bad) ? "null" : fmt::format("{}", numbers->real(bad))),
                       bad);
}

void noteIfTunable(Circuit& circuit, const Parameter& parameter, const Setting& setting,
                   size_t first, const Shape& shape) {
  auto* tunable = setting.value.as<TunableValue>();
  if (!tunable || !parameter.tunable) return;
  circuit.tunableUses.push_back({tunable, *parameter.tunable, first,
                                 broadcastTo(countingArray(tunable->values->shape), shape),
                                 setting.span});
}

bool wakesByItself(const Parameter& parameter, const Array& numbers) {
  const bool drives = parameter.field == &Neuron::bias || parameter.field == &Neuron::initial;
  if (!drives && parameter.field != &Neuron::threshold) return false;
  for (int64_t i = 0; i < numbers.size(); ++i) {
    if (drives ? numbers.real(i) != 0 : numbers.real(i) < 0) return true;
  }
  return false;
}

void setParameter(Circuit& circuit, Population& population, const Parameter& parameter,
                  Value value) {
  if (const auto* subtraction = value.as<Subtraction>();
      subtraction && parameter.field == &Neuron::reset) {
    population.common.subtracts = true;
    value = Value(subtraction->amount);
  }
  if (const auto* inRuns = value.as<PerRun>(); inRuns && parameter.field == &Neuron::initial) {
    for (const Value& inRun : inRuns->values) {
      population.initialInRun.push_back(
          broadcastTo(numbersFor(parameter, inRun), population.shape));
    }
    circuit.restless = true;
    return;
  }
  const Ref<Array> numbers = numbersFor(parameter, value);
  // What counts of a tunable is what it may become.
  const auto* tunable = value.as<TunableValue>();
  circuit.restless |= wakesByItself(
      parameter, tunable ? *arrayOf(std::array{tunable->min, tunable->max}) : *numbers);
  if (numbers->size() == 1) {
    population.common.*parameter.field = numbers->real(0);
  } else {
    population.varying.push_back({parameter.field, broadcastTo(numbers, population.shape)});
  }
}

VoltageRange rangeFrom(const Value& value) {
  const Ref<Array> ends = numbersFor({"range"}, value);
  if (ends->shape != Shape{2} || ends->real(0) > ends->real(1)) {
    throw Error(Fault::Value, "a range is [lowest, highest]");
  }
  return {ends->real(0), ends->real(1)};
}

int coreFrom(const Value& value) {
  const int64_t core = toInteger(value);
  if (core < 0 || core > kMaxNeurons) throw Error(Fault::Value, "there is no core {}", core);
  return static_cast<int>(core);
}

void applySetting(Circuit& circuit, Population& population, const Setting& setting) {
  const auto* parameter = std::ranges::find(kNeuronParameters, setting.name, &Parameter::name);
  if (parameter != kNeuronParameters.end()) {
    setParameter(circuit, population, *parameter, setting.value);
    noteIfTunable(circuit, *parameter, setting, population.first, population.shape);
  } else if (setting.name == "range") {
    population.range = rangeFrom(setting.value);
  } else if (setting.name == "core") {
    population.core = coreFrom(setting.value);
  } else {
    std::vector<std::string> known = {"range", "core"};
    for (const Parameter& each : kNeuronParameters) known.emplace_back(each.name);
    throw unknownSetting(setting.name, known);
  }
}

struct WireSettings {
  Setting weight{.value = 1};
  Setting delay{.value = 1};
  Setting learn;
};

WireSettings sortWireSettings(const Settings& settings, Span& blame) {
  WireSettings sorted;
  sorted.weight.span = sorted.delay.span = blame;
  for (const Setting& setting : settings) {
    blame = setting.span;
    if (setting.name == "weight") {
      sorted.weight = setting;
    } else if (setting.name == "delay") {
      sorted.delay = setting;
    } else if (setting.name != "learn") {
      throw unknownSetting(setting.name, {"weight", "delay", "learn"});
    } else if (setting.value.as<Rule>() || setting.value.isNull()) {
      sorted.learn = setting;
    } else {
      throw typeError("hebbian(…) or stdp(…)", setting.value);
    }
  }
  return sorted;
}

void checkTargets(const Circuit& circuit, const Array& targets) {
  for (const int64_t node : targets.words) {
    if (node >= circuit.portNodes && node != circuit.begin) continue;
    throw Error(Fault::Value, "cannot connect to {}",
                node == circuit.begin ? "'begin'" : "a brick's argument")
        .help("to close a loop, give a population as an output and connect to that outside");
  }
}

}  // namespace

Ref<Array> addPopulation(Circuit& circuit, Population population, const Settings& settings,
                         Span& blame) {
  population.name = circuit.uniqueName(population.name);
  Ref<Array> members = circuit.add(std::move(population));
  for (const Setting& setting : settings) {
    blame = setting.span;
    applySetting(circuit, circuit.populations.back(), setting);
  }
  return members;
}

void addConnection(Circuit& circuit, const Connection& connection, const Settings& settings,
                   Span& blame) {
  const Array& from = circuit.checkOwn(*connection.from);
  const Array& to = circuit.checkOwn(*connection.to);
  if (circuit.portNodes > 0 || circuit.begin != kNoNode) checkTargets(circuit, to);
  const WireSettings given = sortWireSettings(settings, blame);

  blame = connection.span;
  const bool all = connection.allToAll;
  Shape shape = all ? Shape{from.size(), to.size()} : broadcastShapes(from.shape, to.shape);
  const auto read = [&](const Parameter& parameter, const Setting& setting) {
    blame = setting.span;
    Ref<Array> numbers = numbersFor(parameter, setting.value);
    if (!all) shape = broadcastShapes(shape, numbers->shape);
    return numbers;
  };
  const Ref<Array> weightArray = read(kWeight, given.weight);
  const Ref<Array> delayArray = read(kDelay, given.delay);
  blame = connection.span;
  const int64_t size = checkedSize(shape);
  circuit.expectWires(size, connection.span);
  const Broadcast senders(connection.from, all ? from.shape : shape);
  const Broadcast receivers(connection.to, all ? to.shape : shape);
  blame = given.weight.span;
  const Broadcast weights(weightArray, shape);
  blame = given.delay.span;
  const Broadcast delays(delayArray, shape);

  noteIfTunable(circuit, kWeight, given.weight, circuit.wires.size(), shape);
  auto* rule = given.learn.value.as<Rule>();
  if (rule) circuit.ruleUses.push_back({rule, circuit.wires.size(), shape, given.learn.span});
  const bool keepsZeros = rule || given.weight.value.as<TunableValue>();

  circuit.hasWholeDelays &= delayArray->dtype != Dtype::Float;
  const auto isKept = [&](int64_t i) { return keepsZeros || weights.real(i) != 0; };
  const auto checkDelay = [&](int64_t i, NodeId target) __attribute__((noinline)) {
    if (delays.real(i) == 0 && circuit.isJunction(target)) return;
    throw delays.blame(
        Error(Fault::Value, "a delay must be positive, but it is {}", delays.real(i)), i);
  };
  appendEach(circuit.wires, size, isKept, [&, columns = to.size()](int64_t i) {
    const auto target = NodeId(receivers.word(all ? i % columns : i));
    const double delay = delays.real(i);
    if (delay <= 0) checkDelay(i, target);
    return Wire{NodeId(senders.word(all ? i / columns : i)), target, weights.real(i), delay};
  });
}

}  // namespace spk
