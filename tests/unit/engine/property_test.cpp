// Holds the simulator to the naive one, on random networks.
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "tests/unit/engine/networks.h"
#include "tests/unit/engine/spike_log.h"
#include "tests/unit/reference_simulator.h"

namespace spk::testing {
namespace {

void expectSameState(Machine& machine, const ReferenceSimulator& reference) {
  for (uint32_t id = 0; id < reference.v.size(); ++id) {
    if (reference.network.neurons[id].isInput) continue;
    ASSERT_EQ(machine.voltage(NeuronId{id}), reference.v[id]) << "neuron " << id;
  }
  uint64_t events = 0;
  for (const Spike& spike : reference.spikes) events += reference.synapsesFrom[spike.neuron].size();
  ASSERT_EQ(machine.synapticEvents(), events);
}

void expectSameRun(Machine& machine, const Case& test) {
  ReferenceSimulator reference(test.network, test.inputs, test.key);
  ASSERT_EQ(run(machine, test), reference.runUntil(test.ticks));
  expectSameState(machine, reference);
}

/// Calls `check(test, dice)` for each of some seeds, up to the first failure.
void forRandomCases(uint64_t first, uint64_t count, auto&& check) {
  for (uint64_t seed = first; seed < first + count && !::testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Case test = randomCase(seed);
    Dice dice(~seed);
    check(test, dice);
  }
}

TEST(Simulator, MatchesTheModelOnEveryInstructionSet) {
  const std::vector<int64_t> targets = hwy::SupportedAndGeneratedTargets();
  forRandomCases(0, 200, [&](Case& test, Dice& dice) {
    const auto image = compile(test.network);
    ReferenceSimulator reference(test.network, test.inputs, test.key);
    reference.runUntil(test.ticks);
    for (const int64_t target : targets) {
      SCOPED_TRACE(hwy::TargetName(target));
      hwy::SetSupportedTargetsForTest(target);
      const auto machine = sim::boot(*image, {.blocks = dice.oneOf({1, 1, 2, 5})});
      hwy::SetSupportedTargetsForTest(0);
      ASSERT_EQ(run(*machine, test), reference.spikes);
      expectSameState(*machine, reference);
    }
  });
}

TEST(Simulator, MatchesTheModelOnPassiveNeurons) {
  forRandomCases(7000, 60, [](Case& test, Dice& dice) {
    for (Neuron& neuron : test.network.neurons) {
      const bool forgets = neuron.decay == 1;
      neuron = {.threshold = std::abs(neuron.threshold),
                .decay = forgets ? 1.0 : 0.0,
                .reset = forgets ? 0 : -std::abs(neuron.reset),
                .initial = forgets ? 0 : neuron.initial,
                .isInput = neuron.isInput};
    }
    const auto image = compile(test.network);
    expectSameRun(*sim::boot(*image, {.blocks = dice.oneOf({1, 2})}), test);
  });
}

TEST(Simulator, WidensAPassiveNeuronThatSinks) {
  Case test{.ticks = 400};
  test.network.neurons.resize(5000);
  test.network.neurons[0].isInput = true;
  test.network.synapses = {synapse(0, 1, -127, 3)};
  for (Tick tick = 0; tick < test.ticks; ++tick) test.inputs.push_back(at(tick, 0));
  const auto image = compile(test.network);
  expectSameRun(*image->boot(1), test);
}

TEST(Simulator, MatchesTheModelOnLayersOfCoins) {
  Dice dice(1);
  constexpr int kLayer = 300;
  Case test{.ticks = 200};
  for (uint64_t i = 0; i < 4 * kLayer; ++i) {
    const double p = std::array{0.3, 1.0, 0.5, 0.9}[i / kLayer];
    test.network.neurons.push_back(
        {.decay = 1, .bias = i < kLayer ? 1.0 : 0, .p = p, .identity = i});
    for (int copy = 0; i >= kLayer && copy < 3; ++copy) {
      test.network.synapses.push_back(
          synapse(i - kLayer + copy, i, dice.between(-1, 2), dice.between(1, 3)));
    }
  }
  const auto image = compile(test.network);
  expectSameRun(*image->boot(1), test);
}

TEST(Simulator, GivesTheSameRunInAnyPieces) {
  forRandomCases(1000, 80, [](Case& test, Dice& dice) {
    const auto image = compile(test.network);
    const auto machine = sim::boot(*image, {.blocks = dice.oneOf({1, 3})});
    ReferenceSimulator reference(test.network, test.inputs, test.key);
    SpikeLog log;
    machine->reset(test.key);
    for (auto next = test.inputs.begin(); machine->now() < test.ticks;) {
      const Tick until = machine->now() + dice.between(0, 40);
      const auto later = std::lower_bound(next, test.inputs.end(), at(until, 0));
      machine->inject({std::exchange(next, later), later});
      log.stopFrom = until - dice.between(0, 20);
      runUntil(*machine, until, log);
      ASSERT_EQ(log.spikes, reference.runUntil(machine->now()));
      if (dice.chance(0.3)) expectSameState(*machine, reference);
    }
  });
}

TEST(Simulator, StartsAfreshAtEachResetWithThatRunsVoltages) {
  forRandomCases(2000, 60, [](Case& test, Dice& dice) {
    constexpr int kRuns = 3;
    RunInitials& varied = test.network.runInitials;
    varied.neurons = {NeuronId(test.network.neurons.size() - 1)};
    for (int i = 0; i < kRuns; ++i)
      varied.values.push_back(dice.oneOf({3.0, -1.0, 0.1, -4e4, 9.0}));
    const auto image = compile(test.network, kRuns);
    const auto machine = sim::boot(*image, {.blocks = dice.oneOf({1, 2})});
    for (test.key.index = 0; test.key.index < kRuns; ++test.key.index, ++test.key.number) {
      expectSameRun(*machine, test);
    }
  });
}

TEST(Simulator, FallsSilentOnlyWhenNothingMoreWouldFire) {
  int silent = 0;
  forRandomCases(3000, 200, [&](Case& test, Dice& /*dice*/) {
    const auto image = compile(test.network);
    const auto machine = image->boot(1);
    SpikeLog log;
    machine->reset(test.key);
    machine->inject(test.inputs);
    if (machine->advance(1000, log) != Halt::Silent) return;
    ++silent;
    ReferenceSimulator reference(test.network, test.inputs, test.key);
    ASSERT_EQ(log.spikes, reference.runUntil(machine->now() + 500));
    machine->idleUntil(reference.now);
    expectSameState(*machine, reference);
  });
  EXPECT_GT(silent, 20);
}

TEST(Simulator, KeepsTheOrderOfSumsAcrossLongDelays) {
  forRandomCases(4000, 3, [](Case& test, Dice& dice) {
    test = {.ticks = 25'000};
    for (int i = 0; i < 40; ++i) test.network.neurons.push_back({.threshold = 9, .bias = 0.7});
    for (int i = 0; i < 600; ++i) {
      const Tick delay = dice.between(1, dice.oneOf({4, 4, 200, 4200, 12'000}));
      test.network.synapses.push_back(
          synapse(dice.between(0, 39), dice.between(0, 39), dice.real(-1, 0.6), delay));
    }
    const auto image = compile(test.network);
    expectSameRun(*image->boot(1), test);
  });
}

TEST(Simulator, GivesTheSameSpikesOnAnyNumberOfThreads) {
  for (const double unit : {1.0, 0.3}) {
    constexpr int kSize = 20'000;
    Dice dice(7);
    Case test{.ticks = 40};
    for (uint64_t i = 0; i < kSize; ++i) {
      test.network.neurons.push_back(
          {.threshold = double(dice.between(3, 20)), .bias = 1, .p = 0.9, .identity = i});
    }
    for (int i = 0; i < 15 * kSize; ++i) {
      test.network.synapses.push_back(synapse(dice.between(0, kSize - 1),
                                              dice.between(0, kSize - 1),
                                              unit * dice.between(-3, 3), dice.between(1, 8)));
    }
    const auto image = compile(test.network);
    const auto expected = ReferenceSimulator(test.network).runUntil(test.ticks);
    for (const int threads : {1, 2, 3, 8}) {
      EXPECT_EQ(run(*sim::boot(*image, {.threads = threads, .blocks = threads}), test), expected);
    }
  }
}

double& numberOf(Network& network, const Tunable& tunable) {
  switch (tunable.field) {
    case Tunable::Field::Threshold: return network.neurons[tunable.index].threshold;
    case Tunable::Field::Bias: return network.neurons[tunable.index].bias;
    case Tunable::Field::Probability: return network.neurons[tunable.index].p;
    default: return network.synapses[tunable.index].weight;
  }
}

TEST(Simulator, FollowsTunablesFromTheTickAtWhichTheyAreSet) {
  forRandomCases(5000, 100, [](Case& test, Dice& dice) {
    Network& network = test.network;
    const double range = dice.oneOf({8, 8, 500, 50'000});
    for (int i = 0; i < 12; ++i) {
      const auto field = static_cast<Tunable::Field>(dice.between(0, 3));
      const uint32_t id = dice.between(0, std::ssize(network.synapses) - 1);
      const bool isCoin = field == Tunable::Field::Probability;
      network.tunables.push_back({field,
                                  field == Tunable::Field::Weight ? id : network.synapses[id].post,
                                  isCoin ? 0 : -range, isCoin ? 1 : range});
    }
    const auto image = compile(network);
    const auto machine = sim::boot(*image, {.blocks = dice.oneOf({1, 2})});
    ReferenceSimulator reference(network, test.inputs, test.key);
    SpikeLog log;
    machine->reset(test.key);
    machine->inject(test.inputs);
    while (machine->now() < test.ticks) {
      runUntil(*machine, machine->now() + dice.between(0, 25), log);
      ASSERT_EQ(log.spikes, reference.runUntil(machine->now()));
      const TunableId id{static_cast<uint32_t>(dice.between(0, 11))};
      double value = dice.real(network.tunables[id].min, network.tunables[id].max);
      if (dice.chance(0.8)) value = std::round(value);
      machine->set(id, numberOf(reference.network, network.tunables[id]) = value);
    }
    expectSameState(*machine, reference);
    test.network = reference.network;
    expectSameRun(*machine, test);
  });
}

/// The rules of Plasticity, over the naive simulator's neurons.
struct NaiveLearner : ReferenceSimulator {
  using ReferenceSimulator::ReferenceSimulator;
  std::map<uint32_t, Tick> lastFiring, lastArrival;

  void learn(const Plasticity& rule, SynapseId id) {
    Synapse& s = network.synapses[id];
    const auto firedAt = [&](Tick tick, NeuronId neuron) {
      return std::binary_search(spikes.begin(), spikes.end(), Spike{tick, neuron});
    };
    const auto faded = [&](Tick then) { return std::exp(double(then - now) / rule.tau); };
    const bool arrives = firedAt(now - s.delay, s.pre), fires = firedAt(now, s.post);
    const bool stdp = rule.rule == Plasticity::Rule::Stdp;
    if (arrives) lastArrival[id] = now;
    if (fires) lastFiring[s.post] = now;
    if (fires && (arrives || (stdp && lastArrival.contains(id)))) {
      s.weight =
          std::clamp(s.weight + rule.potentiation * faded(lastArrival[id]), rule.min, rule.max);
    } else if (stdp && arrives && lastFiring.contains(s.post)) {
      s.weight =
          std::clamp(s.weight - rule.depression * faded(lastFiring[s.post]), rule.min, rule.max);
    }
  }

  void step() {
    const size_t earlier = spikes.size();
    for (uint32_t id = 0; id < v.size(); ++id) {
      if (fires(NeuronId{id}, arriving[now][NeuronId{id}])) spikes.push_back(at(now, id));
    }
    for (const Plasticity& rule : network.plasticity) {
      for (const SynapseId id : rule.synapses) learn(rule, id);
    }
    for (const Spike& spike : std::span(spikes).subspan(earlier)) send(spike.neuron);
    arriving.erase(now++);
  }
};

TEST(Simulator, LearnsAsTheRulesSay) {
  int changed = 0;
  forRandomCases(6000, 40, [&](Case& test, Dice& dice) {
    Network& network = test.network;
    addLearning(network, dice);
    NaiveLearner reference(network, test.inputs, test.key);
    while (reference.now < test.ticks) reference.step();
    const auto image = compile(network);
    const auto machine = sim::boot(*image, {.blocks = dice.oneOf({1, 3})});
    run(*machine, test);  // A reset must undo this.
    ASSERT_EQ(run(*machine, test), reference.spikes);
    for (const Plasticity& rule : network.plasticity) {
      for (const SynapseId id : rule.synapses) {
        ASSERT_EQ(machine->weight(id), reference.network.synapses[id].weight);
        changed += machine->weight(id) != network.synapses[id].weight;
      }
    }
  });
  EXPECT_GT(changed, 100);
}

}  // namespace
}  // namespace spk::testing
