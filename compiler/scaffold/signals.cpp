// Signals that come from inputs, constants and parts of other signals.
#include <algorithm>

#include "compiler/scaffold/linker.h"
#include "compiler/scaffold/spike_limit.h"
#include "compiler/values/broadcast.h"

namespace spk {
namespace {

void checkOwn(const Circuit& circuit, const MomentValue& moment) {
  if (moment.owner != circuit.id) throw Error(Fault::Value, "this moment is another brick's");
}

/// With no consumer to please: one neuron, and as few steps as that allows.
Coding codingForInput(const SignalType& type, std::optional<Coding> wanted) {
  if (wanted == Coding::Current && !type.nullable) return Coding::Word;
  const bool fits = wanted && isNumeric(*wanted) && (!type.nullable || carriesNull(*wanted));
  return fits ? *wanted : type.nullable ? Coding::TemporalL : Coding::BinaryL;
}

}  // namespace

Ref<Array> Signal::neurons() { return linker.settle(*this).nodes; }

Ref<Array> MomentValue::neurons() {
  Circuit& circuit = linker.circuit();
  checkOwn(circuit, *this);
  return circuit.arrayOf(circuit.pulse(time, linker.evaluator().blame()));
}

Circuit& Linker::circuit() const {
  if (circuit_) return *circuit_;
  throw Error(Fault::Type, "no network is being built here")
      .help(
          "a test builds in 'run { … }', a module in its bricks and functions, and a readout "
          "nowhere");
}

Ref<Signal> Linker::signalOf(Wiring wiring, Span span) {
  auto signal = make<Signal>(*this, circuit().id, wiring.type, span);
  signal->wirings.push_back(std::move(wiring));
  return signal;
}

Ref<Signal> Linker::unsettled(SignalType type, decltype(Signal::source) source, Span span) {
  auto signal = make<Signal>(*this, circuit().id, std::move(type), span);
  signal->source = std::move(source);
  circuit().unsettled.emplace_back(signal);
  return signal;
}

Ref<Signal> Linker::input(std::string name, Ref<Stimulus> stimulus, Span span) {
  const int64_t least = stimulus->least;
  const bool codingGiven = stimulus->codingGiven;
  const SignalType type = stimulus->type;
  Ref<Signal> signal =
      unsettled(type, Signal::FromInput{std::move(name), std::move(stimulus)}, span);
  if (least == 0) {
    if (!codingGiven) return signal;
    return signalOf(deliver(*signal, type.coding), span);
  }

  return signedSignal(signal, least);
}

/// The bits, weighted, and a constant that takes off the excess.
Ref<Signal> Linker::signedSignal(const Ref<Signal>& excess, int64_t least) {
  const Span span = excess->span;
  const Wiring word = deliver(*excess, Coding::Word);
  Wiring sum = word;
  sum.nodes = circuit().addJunctions(word.type.shape, span);
  sum.type = {Coding::Current, word.type.shape, std::max<int64_t>(0, word.type.max + least), least};
  const NodeId start = circuit().pulse(word.start, span);
  for (int64_t i = 0; i < word.nodes->size(); ++i) {
    const auto to = NodeId(sum.nodes->words[i / word.type.bits()]);
    const int bit = static_cast<int>(i % word.type.bits());
    circuit().addWire({NodeId(word.nodes->words[i]), to, std::ldexp(1.0, bit), 0}, span);
    if (bit == 0) circuit().addWire({start, to, static_cast<double>(least), 0}, span);
  }
  Ref<Signal> current = signalOf(std::move(sum), span);
  current->excess = signalOf(word, span);
  return current;
}

Wiring Linker::addInput(const Signal& signal, const Signal::FromInput& input,
                        std::optional<Coding> wanted) {
  const Stimulus& stimulus = *input.stimulus;
  const bool holdsValues = stimulus.form == Stimulus::Form::Values;
  SignalType type = signal.type;
  if (holdsValues) {
    type.coding = Coding::Undefined;
    type = type.as(codingForInput(type, wanted));
  }
  const Ref<Array> nodes = circuit().add(Population{.kind = Population::Kind::Inputs,
                                                    .name = input.name,
                                                    .shape = type.neuronShape(),
                                                    .span = signal.span,
                                                    .common = {.isInput = true}});
  circuit().inputs.push_back({input.name, input.stimulus, type, circuit().populations.back().first,
                              signal.span, stimulus.form != Stimulus::Form::SpikeTimes});
  return {.type = type, .nodes = nodes, .producer = input.name};
}

Wiring Linker::addConstant(const Array& values, const SignalType& type, Time start) {
  const Span span = evaluator_.blame();
  checkSpikeCount(type.coding, values);
  const Ref<Array> integers = values.converted(Dtype::Int);
  const Ref<Array> nodes = circuit().addJunctions(type.neuronShape(), span);
  const NodeId pulse = circuit().pulse(start, span);
  for (int64_t i = 0; i < integers->size(); ++i) {
    const auto wire = [&](CodedSpike spike, double weight) {
      const auto to = NodeId(nodes->words[i * type.lanes() + spike.lane]);
      circuit().addWire({pulse, to, weight, static_cast<double>(spike.step)}, span);
    };
    if (type.coding != Coding::Current) {
      type.encode(integers->words[i], [&](CodedSpike spike) { wire(spike, 1); });
    } else if (integers->words[i] != 0) {
      wire({}, integers->real(i));
    }
  }
  return {.type = type, .nodes = nodes, .start = start, .producer = "constant"};
}

Ref<Signal> Linker::selection(const Ref<Signal>& whole, Ref<Array> positions) {
  SignalType type = whole->type;
  type.shape = positions->shape;
  auto part = make<Signal>(*this, whole->owner, type, whole->span);
  if (whole->excess) part->excess = selection(whole->excess, positions);
  part->source = Signal::FromSelection{whole, std::move(positions)};
  return part;
}

Wiring Linker::selectedFrom(const Wiring& whole, const Array& positions) {
  Wiring part = whole;
  part.type.shape = positions.shape;
  const int64_t lanes = whole.type.lanes();
  part.nodes = whole.nodes->like(part.type.neuronShape());
  for (int64_t i = 0; i < positions.size(); ++i) {
    std::copy_n(whole.nodes->words.begin() + positions.words[i] * lanes, lanes,
                part.nodes->words.begin() + i * lanes);
  }
  return part;
}

Value Linker::recode(const Value& value, Coding coding) {
  const Span span = evaluator_.blame();
  if (auto* signal = value.as<Signal>()) return signalOf(deliver(*signal, coding), span);
  if (const auto* given = value.as<Stimulus>()) {
    if (given->form != Stimulus::Form::Values || !isNumeric(coding) || given->least < 0) {
      const Coding own = given->least < 0 ? Coding::Current : given->type.coding;
      if (coding == own) return value;
      throw Error(Fault::Coding, "this input cannot be given as {}", nameOf(coding))
          .help(given->least < 0 ? "negative values make a current"
                                 : "value(…) gives numbers; spikes(…) and raster(…) give a raster");
    }
    auto stimulus = make<Stimulus>(*given);
    stimulus->type.coding = coding;
    stimulus->codingGiven = true;
    return stimulus;
  }
  if (toArray(value)->holdsNeurons()) {
    throw Error(Fault::Coding, "plain neurons have no coding to cast from")
        .help(fmt::format("say what their spikes mean with {}(neurons, …)", nameOf(coding)));
  }
  const Ref<Array> values = toNumbers(value);
  const Port constant{Port::Kind::Constant, 0, values, typeOfConstant(*values).as(coding)};
  if (!costOf(constant).possible()) throw impossibleLink(constant, nullptr, coding);
  return signalOf(addConstant(*values, constant.type, {}), span);
}

Value Linker::valueOf(Time time) {
  if (time.anchor == kNoNode) return time.offset;
  return make<MomentValue>(*this, circuit().id, time);
}

Time Linker::timeOf(const Value& value) {
  Time time;
  if (const auto* moment = value.as<MomentValue>()) {
    checkOwn(circuit(), *moment);
    time = moment->time;
  } else if (value.object()) {
    const Ref<Array> neuron = toNeurons(value);
    if (circuit().checkOwn(*neuron).size() != 1) {
      throw Error(Fault::Shape, "a moment is the spike of one neuron, not of {}", neuron->size());
    }
    if (neuron->words[0] != circuit().begin) time.anchor = NodeId(neuron->words[0]);
  } else {
    time.offset = toInteger(value);
  }
  if (time.offset < 0) throw Error(Fault::Value, "step {} is before the start", time.offset);
  return time;
}

}  // namespace spk
