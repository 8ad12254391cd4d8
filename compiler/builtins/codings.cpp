// Built-ins that say what the spikes of some neurons mean: `binary_l(digit, start: 2, max: 30)`.
#include "compiler/builtins/builtin.h"
#include "compiler/eval/interpreter.h"
#include "compiler/values/indexing.h"
#include "runtime/support/limits.h"

namespace spk {
namespace {

using Call = const BuiltinCall&;

/// Every coding takes these, in this order. `kExtra` is `steps` or `min`.
enum Argument : uint8_t { kNeurons, kMax, kStart, kDone, kNullable, kExtra };

int64_t largestIn(Coding coding, int64_t lanes) {
  if (coding == Coding::Word) return lanes < 62 ? (int64_t{1} << lanes) - 1 : kMaxSignalValue;
  return coding == Coding::OneHot ? lanes - 1 : lanes;
}

/// Finds the shape and `max`, and drops the lanes that `max` does not need.
void fitLanes(Wiring& wiring, Call call) {
  SignalType& type = wiring.type;
  const Signal* relabelled = call[kNeurons].as<Signal>();
  type.shape = wiring.nodes->shape;
  int64_t lanes = 1;
  if (hasLanes(type.coding)) {
    if (type.shape.empty())
      throw Error(Fault::Shape, "{} needs a last axis of neurons", nameOf(type.coding));
    lanes = type.shape.pop_back_val();
    type.max = call.integerOr(kMax, largestIn(type.coding, lanes));
  } else if (call.has(kMax)) {
    type.max = toInteger(call[kMax]);
  } else if (isNumeric(type.coding)) {
    if (!relabelled || !isNumeric(relabelled->type.coding)) {
      throw Error(Fault::Type, "'{}' needs a value for 'max'", nameOf(type.coding));
    }
    type.max = relabelled->type.max;
  }
  if (type.max < 0 || type.max > kMaxSignalValue) {
    throw Error(Fault::Limit, "a signal's max is from 0 to below 2^62, not {}", type.max);
  }
  if (type.lanes() > lanes) {
    throw Error(Fault::Shape, "{} with max {} needs {} neurons for each value, and has {}",
                nameOf(type.coding), type.max, type.lanes(), lanes);
  }
  if (type.lanes() < lanes)
    wiring.nodes = toArray(indexed(wiring.nodes, {Ellipsis(), Slice{0, type.lanes()}}));
}

int64_t freeLength(const Wiring& wiring, Call call) {
  if (call.has(kExtra)) return std::clamp<int64_t>(toInteger(call[kExtra]), 0, kOpenWindow - 1);
  if (wiring.done) return kOpenWindow;
  if (const auto* relabelled = call[kNeurons].as<Signal>()) return relabelled->type.steps();
  if (wiring.type.coding == Coding::Rate) return wiring.type.max;
  if (wiring.type.coding == Coding::Undefined) return 1;
  throw Error(Fault::Type, "'raster' needs a value for 'steps' or 'done'");
}

/// Null passes from a brick's arguments to its results, unless the brick says that it cannot.
bool mayBeNull(Coding coding, const Circuit& circuit, Call call) {
  const auto* relabelled = call[kNeurons].as<Signal>();
  const bool inherited = circuit.hasNullablePort || (relabelled && relabelled->type.nullable);
  const bool nullable =
      call.has(kNullable) ? toTruth(call[kNullable]) : inherited && isNumeric(coding);
  if (!nullable || carriesNull(coding)) return nullable;
  throw Error(Fault::Coding, "this may be null, which {} cannot say", nameOf(coding))
      .help("use temporal_l, temporal_b or one_hot; or say 'nullable: false' if it never is");
}

Value signalIn(Coding coding, Call call) {
  Linker& linker = call.interpreter.linker();
  Wiring wiring{.type = {coding}, .nodes = toNeurons(call[kNeurons]), .producer = "neurons"};
  linker.circuit().checkOwn(*wiring.nodes);
  if (const auto* relabelled = call[kNeurons].as<Signal>()) {
    const Wiring& own = relabelled->wirings.front();
    wiring = {wiring.type, own.nodes, own.start, own.done, own.producer};
  }
  if (call.has(kStart)) wiring.start = linker.timeOf(call[kStart]);
  if (call.has(kDone)) wiring.done = linker.timeOf(call[kDone]);
  fitLanes(wiring, call);
  if (hasFreeLength(coding)) wiring.type.freeSteps = freeLength(wiring, call);
  if (coding == Coding::Current) wiring.type.min = std::min<int64_t>(0, call.integerOr(kExtra, 0));
  wiring.type.nullable = mayBeNull(coding, linker.circuit(), call);
  return linker.signalOf(std::move(wiring), call.interpreter.blame());
}

template <Coding TheCoding>
Value label(Call call) {
  return signalIn(TheCoding, call);
}

/// Given an unsigned signal and a negative `min`, it is their sum.
Value current(Call call) {
  auto* excess = call[kNeurons].as<Signal>();
  const int64_t least = call.integerOr(kExtra, 0);
  if (!excess || excess->type.min < 0 || least >= 0) return signalIn(Coding::Current, call);
  return call.interpreter.linker().signedSignal(excess, least);
}

/// Given bits in place of neurons, it is an input's data. The last axis is time.
Value raster(Call call) {
  const auto* inRuns = call[kNeurons].as<PerRun>();
  const Ref<Array> given = toArray(inRuns ? inRuns->values.front() : call[kNeurons]);
  if (given->holdsNeurons()) return signalIn(Coding::Raster, call);
  if (given->shape.empty()) throw Error(Fault::Shape, "a raster's bits need a last axis of steps");
  auto stimulus = make<Stimulus>();
  stimulus->form = Stimulus::Form::Bits;
  stimulus->data = call[kNeurons];
  stimulus->type = {
      .coding = Coding::Raster, .shape = given->shape, .freeSteps = given->shape.back()};
  stimulus->type.shape.pop_back();
  stimulus->codingGiven = true;
  return stimulus;
}

constexpr BuiltinDefinition kDefinitions[] = {
    {"temporal_l(neurons, max?, start?, done?, nullable?)", label<Coding::TemporalL>,
     Effect::Network},
    {"temporal_b(neurons, max?, start?, done?, nullable?)", label<Coding::TemporalB>,
     Effect::Network},
    {"unary_l(neurons, max?, start?, done?, nullable?)", label<Coding::UnaryL>, Effect::Network},
    {"unary_b(neurons, max?, start?, done?, nullable?)", label<Coding::UnaryB>, Effect::Network},
    {"binary_l(neurons, max?, start?, done?, nullable?)", label<Coding::BinaryL>, Effect::Network},
    {"binary_b(neurons, max?, start?, done?, nullable?)", label<Coding::BinaryB>, Effect::Network},
    {"population(neurons, max?, start?, done?, nullable?)", label<Coding::Population>,
     Effect::Network},
    {"word(neurons, max?, start?, done?, nullable?)", label<Coding::Word>, Effect::Network},
    {"one_hot(neurons, max?, start?, done?, nullable?)", label<Coding::OneHot>, Effect::Network},
    {"current(neurons, max?, start?, done?, nullable?, min?)", current, Effect::Network},
    {"rate(neurons, max?, start?, done?, nullable?, steps?)", label<Coding::Rate>, Effect::Network},
    {"raster(neurons, max?, start?, done?, nullable?, steps?)", raster, Effect::Network},
    {"undefined(neurons, max?, start?, done?, nullable?, steps?)", label<Coding::Undefined>,
     Effect::Network},
};

}  // namespace

BuiltinDefinitions codingBuiltins() { return kDefinitions; }

}  // namespace spk
