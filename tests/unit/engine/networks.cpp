#include "tests/unit/engine/networks.h"

#include <algorithm>

#include "tests/unit/engine/spike_log.h"

namespace spk::testing {
namespace {

/// Whole multiples of a unit or, if that is 0, any doubles.
struct Numbers {
  double unit;
  double scale;

  double operator()(Dice& dice, double low, double high) const {
    const double value = dice.real(low, high) * scale;
    return unit == 0 ? value : std::round(value / unit) * unit;
  }
};

/// The share of the neurons that have each feature.
struct Mix {
  double biased, forgetful, leaky, lingering, stochastic, subtracting, resetting, negative;

  explicit Mix(Dice& dice) {
    for (double* share : {&biased, &forgetful, &stochastic, &subtracting, &resetting, &negative}) {
      *share = dice.oneOf({0.0, 0.0, 0.01, 0.5});
    }
    for (double* share : {&leaky, &lingering}) *share = dice.oneOf({0.0, 0.0, 0.0, 0.01, 0.7});
  }
};

Neuron randomNeuron(Dice& dice, const Mix& mix, Numbers number) {
  Neuron neuron{.threshold = number(dice, 0, 6), .identity = uint64_t(dice.between(0, 1LL << 62))};
  if (dice.chance(0.3)) neuron.threshold += 0.3;
  if (dice.chance(mix.negative / 4)) neuron.threshold = number(dice, -3, 0);
  if (dice.chance(0.1)) neuron.initial = number(dice, -8, 8);
  if (dice.chance(mix.biased)) neuron.bias = number(dice, -2, 1);
  if (dice.chance(mix.forgetful)) neuron.decay = 1;
  if (dice.chance(mix.leaky)) neuron.decay = dice.oneOf({0.5, 0.1, 0.013});
  if (dice.chance(mix.lingering)) neuron.currentDecay = dice.oneOf({0.0, 0.3, 0.5, 0.9});
  if (dice.chance(mix.stochastic)) neuron.p = dice.oneOf({0.0, 0.01, 0.3, 0.5, 0.99});
  if (dice.chance(mix.resetting)) neuron.reset = number(dice, -6, 2);
  if (dice.chance(mix.subtracting)) {
    neuron.subtracts = true;
    neuron.reset = number(dice, 0, 6);
  }
  return neuron;
}

}  // namespace

Case randomCase(uint64_t seed) {
  Dice dice(seed);
  Case test{.ticks = dice.between(50, 400), .key = {seed, uint64_t(dice.between(0, 3))}};
  const int64_t size = dice.oneOf({2, 30, 64, 200, 800});
  const int64_t inputs = 1 + size / 50;
  // The larger scales overflow 16-bit and 32-bit lanes part of the way through a run.
  const Numbers number{dice.oneOf({1.0, 1.0, 1.0, 0.25, 0.0}), dice.oneOf({1.0, 1.0, 150.0, 1e7})};
  const Mix mix(dice);
  // Whole chunks of one kind of neuron have loops of their own.
  const int64_t alike = dice.oneOf({1, 1, 90});
  Neuron neuron;
  for (int64_t i = 0; i < size; ++i) {
    if (i % alike == 0) neuron = randomNeuron(dice, mix, number);
    ++neuron.identity;
    test.network.neurons.push_back(i < inputs ? Neuron{.isInput = true} : neuron);
  }

  const Tick shortDelay = dice.oneOf({1, 3, 16, 70});
  const double longShare = dice.oneOf({0.0, 0.005, 0.2});
  const double mostNegative = dice.oneOf({0.0, -4.0, -9.0});
  for (int64_t count = size * dice.oneOf({1, 3, 12}); count > 0; --count) {
    const Tick longest =
        dice.chance(longShare) ? dice.oneOf<Tick>({300, 300, 9000, kNever - 1}) : shortDelay;
    const Synapse made = synapse(dice.between(0, size - 1), dice.between(inputs, size - 1),
                                 number(dice, mostNegative, 5), dice.between(1, longest));
    test.network.synapses.push_back(made);
    if (dice.chance(0.1)) {
      test.network.synapses.push_back({made.pre, made.post, number(dice, -2, 2), made.delay});
    }
  }

  for (int64_t burst = dice.between(1, 6); burst > 0; --burst) {
    const Tick start = dice.between(0, test.ticks);
    for (int64_t count = dice.between(1, 8 * inputs); count > 0; --count) {
      test.inputs.push_back(at(start + dice.between(0, 5), dice.between(0, inputs - 1)));
    }
  }
  std::sort(test.inputs.begin(), test.inputs.end());
  return test;
}

Case randomCaseToSave(uint64_t seed) {
  Case test = randomCase(seed);
  for (Synapse& synapse : test.network.synapses) {
    if (synapse.delay > 300) synapse.delay = synapse.delay > 9000 ? kNever / 2 : 5000;
  }
  return test;
}

void addLearning(Network& network, Dice& dice) {
  network.plasticity = {{Plasticity::Rule::Hebbian, 0.5, 0, 1, -5, 6},
                        {Plasticity::Rule::Stdp, 0.4, 0.3, 7, -2, 5}};
  for (uint32_t id = network.synapses.size(); id-- > 0;) {
    if (dice.chance(0.1)) network.plasticity[dice.between(0, 1)].synapses.push_back(SynapseId{id});
  }
}

std::unique_ptr<Image> compile(Network network, int64_t runs) {
  Manifest manifest{.ticksPerStep = network.ticksPerStep, .runs = runs};
  const auto size = static_cast<uint32_t>(network.neurons.size());
  manifest.origins.groups.push_back({.name = "cell", .shape = {size}, .count = size});
  Console console;
  return sim::target().compile({std::move(network), std::move(manifest)}, {}, console);
}

void runUntil(Machine& machine, Tick until, SpikeSink& sink) {
  if (machine.advance(until, sink) == Halt::Silent) machine.idleUntil(until);
}

std::vector<Spike> run(Machine& machine, const Case& test) {
  SpikeLog log;
  machine.reset(test.key);
  machine.inject(test.inputs);
  runUntil(machine, test.ticks, log);
  return log.spikes;
}

}  // namespace spk::testing
