// Makes a TrueNorth neuron of each neuron of the mapped network.
//
// Assumes `scheduleSteps`, with no hold on neurons that subtract. Guarantees, if the pace has room
// for what the builder then needs, that each unit fits a core and fires when its neuron does.
//
//   Forgets    α = 1, and a floor at 0, so that nothing outlasts the tick; the leak is −threshold.
//   Keeps      α = threshold + 1, and the lowest floor; the leak is the bias.
//   Subtracts  the same, with a linear reset.
//   a coin     a stochastic leak of −1 takes away the last unit that the neuron needs.
//   a register that no field of a neuron holds is a row of synapses, 1, 2, 4, …, each with a knob.
#include <algorithm>

#include "targets/truenorth/lowering/passes.h"

namespace spk::truenorth {
namespace {

using mapping::ChipNeuron;
using mapping::Memory;
using mapping::Register;
using mapping::RegisterId;
using Field = Register::Field;

/// Counters are for sums whose lines, on average, feed no more wide neurons than this.
constexpr size_t kMostWideReaders = 4;

class UnitMaker {
 public:
  UnitMaker(const mapping::Mapping& mapping, CircuitBuilder& builder)
      : network_(mapping.network),
        time_(mapping.map.time),
        builder_(builder),
        circuit_(builder.circuit),
        incoming_(network_.incoming()) {
    for (uint32_t id = 0; id < incoming_.size(); ++id) {
      if (!isWide(NeuronId{id})) continue;
      for (const SynapseId synapse : incoming_[id]) ++wideReadersOf(synapse);
    }
  }

  void make(NeuronId id) {
    const ChipNeuron& neuron = network_.neurons[id];
    if (neuron.isInput() || isClock(neuron)) return;
    Sum sum{UnitId(id), neuron.memory, {}, time_.leadIn - neuron.lead, neuron.threshold + 1};
    for (const SynapseId synapse : incoming_[id]) addTerms(synapse, sum.terms);
    sum.mayCount = mayCount(id);
    neuron.memory == Memory::Forgets ? makeGate(std::move(sum)) : makeIntegrator(std::move(sum));
  }

 private:
  static bool isClock(const ChipNeuron& neuron) {
    return neuron.role == mapping::Role::Clock && !neuron.firesOnce;
  }

  /// Pools add up anything narrower as quickly as counters would.
  bool isWide(NeuronId id) const { return std::ssize(incoming_[id]) > 2 * builder_.axons(); }

  uint32_t& wideReadersOf(SynapseId id) {
    return wideReaders_[{network_.synapses[id].pre, network_.synapses[id].delay}];
  }

  bool mayCount(NeuronId id) {
    if (!isWide(id)) return false;
    size_t readers = 0;
    for (const SynapseId synapse : incoming_[id]) readers += wideReadersOf(synapse);
    return readers <= kMostWideReaders * incoming_[id].size();
  }

  std::optional<RegisterId> registerOf(Field field, uint32_t index) const {
    const Register* found = network_.find(field, index);
    return found ? std::optional(RegisterId(found - network_.registers().data())) : std::nullopt;
  }

  void addTerms(SynapseId id, Terms& terms) {
    const auto& [pre, post, weight, delay] = network_.synapses[id];
    const ChipNeuron& sender = network_.neurons[pre];
    const Line line = isClock(sender) ? Line{kClock, sender.threshold - sender.initial + delay}
                                      : Line{UnitId(pre), delay};
    terms.push_back({line, network_.weightRange(id).low});
    if (const auto tuned = registerOf(Field::Weight, id)) {
      addKnobs(*tuned, weight, {line, 1}, line.lag - delay, terms);
    }
  }

  /// Adds `step` as many times as the register is above its least value.
  void addKnobs(RegisterId id, int64_t value, const Term& step, Tick lagOrigin, Terms& terms) {
    const auto [low, high] = network_.registers()[id].range;
    for (int64_t place = 1; place <= high - low; place *= 2) {
      const Digit bit{-low, place, 2};
      terms.push_back(
          {step.line, step.weight * place, static_cast<uint32_t>(circuit_.knobs.size())});
      circuit_.knobs.push_back({{Setting::Kind::Synapse, id, bit}, bit.of(value) == 1, lagOrigin});
    }
  }

  void makeGate(Sum sum) {
    const auto id = static_cast<NeuronId>(sum.unit);
    const ChipNeuron& neuron = network_.neurons[id];
    const Line clock{kClock, sum.firstTick};
    sum.threshold = network_.thresholdRange(id).low + 1 - neuron.bias;
    if (const auto tuned = registerOf(Field::Threshold, id)) {
      addKnobs(*tuned, neuron.threshold, {clock, -1}, kNever, sum.terms);
    }
    if (network_.hasCoin(id)) return makeCoin(std::move(sum));

    const int64_t lift = 1 - sum.threshold;
    const int64_t leak = std::abs(lift) <= kMaxWeight ? lift : lift % kMaxWeight;
    Terms terms = sum.terms;
    terms.push_back({clock, lift - leak});
    if (!builder_.define(sum.unit, {.leak = Amount::of(leak)}, std::move(terms))) {
      spreadSum(std::move(sum), 0, builder_);
    }
  }

  void makeCoin(Sum sum) {
    const UnitId coin = sum.unit;
    const int chance = network_.neurons[coin].chance;
    const auto tuned = registerOf(Field::Chance, coin);
    circuit_.units[coin].draws = true;
    if (sum.terms.empty() && sum.threshold <= 0 && !tuned) {
      // It fires on any tick, so it needs no clock: noise on the threshold does it all.
      return builder_.defineFitting(
          coin, {.noiseBits = 8, .resetMode = ResetMode::None, .initial = chance}, {});
    }
    builder_.follow(tuned, coin, Setting::Kind::Chance);
    const NeuronType type{.leak = leakForChance(chance)};
    Terms terms = sum.terms;
    terms.push_back({{kClock, sum.firstTick}, 1 - sum.threshold});
    if (builder_.define(coin, type, std::move(terms))) return;

    sum.unit = builder_.addHelper(coin);
    builder_.defineFitting(coin, type, {{{sum.unit, 1}, 1}});
    --sum.firstTick;
    for (Term& term : sum.terms) term = term.earlier(1);
    spreadSum(std::move(sum), 1, builder_);
  }

  void makeIntegrator(Sum sum) {
    const ChipNeuron& neuron = network_.neurons[sum.unit];
    sum.initial = neuron.initial;
    sum.initialRegister = registerOf(Field::Initial, sum.unit);
    if (sum.memory == Memory::Subtracts && time_.scale > 1) {
      int64_t gain = 0;
      for (const Term& term : sum.terms) gain += std::max<int64_t>(term.weight, 0);
      sum.backlog = gain > sum.threshold ? kMaxPotential : 0;
    }
    NeuronType type = integrator(sum.memory, sum.threshold, sum.initial);
    type.leak = Amount::of(neuron.bias);
    const auto tuned = registerOf(Field::Threshold, sum.unit);
    if (sum.backlog == 0 && builder_.define(sum.unit, type, sum.terms)) {
      builder_.follow(sum.initialRegister, sum.unit, Setting::Kind::Potential);
      builder_.follow(tuned, sum.unit, Setting::Kind::Threshold, {.offset = 1});
      return;
    }
    if (tuned) lendThreshold(*tuned, sum);
    spreadSum(std::move(sum), 0, builder_);
  }

  /// A spread sum's threshold is fixed at its least. The rest is taken off the voltage for each
  /// step, and given back in the next, unless a spike has reset the voltage.
  void lendThreshold(RegisterId tuned, Sum& sum) {
    const int64_t value = sum.threshold - 1;
    sum.lent = value - network_.registers()[tuned].range.low;
    sum.threshold -= sum.lent;
    addKnobs(tuned, value, {{kClock, sum.firstTick}, -1}, kNever, sum.terms);
    addKnobs(tuned, value, {{kClock, sum.firstTick + time_.scale}, 1}, sum.firstTick, sum.terms);
    addKnobs(tuned, value, {{sum.unit, time_.scale}, -1}, 0, sum.terms);
  }

  const mapping::ChipNetwork& network_;
  const mapping::TimeMap& time_;
  CircuitBuilder& builder_;
  Circuit& circuit_;
  mapping::Lists<SynapseId> incoming_;
  llvm::DenseMap<std::pair<uint32_t, Tick>, uint32_t> wideReaders_;  ///< By sender and delay.
};

}  // namespace

void buildUnits(const mapping::Mapping& mapping, CircuitBuilder& builder) {
  const std::vector<bool> watched = mapping.program->manifest.watchedNeurons();
  for (const ChipNeuron& neuron : mapping.network.neurons) {
    const size_t id = builder.circuit.units.size();
    builder.circuit.units.push_back(
        {.kind = neuron.isInput() ? Unit::Kind::Input : Unit::Kind::Absent,
         .firesOnce = neuron.firesOnce,
         .watched = id < watched.size() && watched[id],
         .origin = neuron.origin,
         .activity = neuron.activity});
  }
  UnitMaker maker(mapping, builder);
  for (uint32_t id = 0; id < mapping.network.neurons.size(); ++id) maker.make(NeuronId{id});
}

}  // namespace spk::truenorth
