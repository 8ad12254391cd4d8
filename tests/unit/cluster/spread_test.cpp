// Holds a network that is spread over ranks to the same network in one process.
#include <gtest/gtest.h>

#include "targets/cluster/scatter.h"
#include "targets/cluster/spread_machine.h"
#include "tests/unit/cluster/thread_ranks.h"
#include "tests/unit/engine/networks.h"
#include "tests/unit/engine/spike_log.h"

namespace spk::testing {
namespace {

using namespace cluster;

std::string stateOf(Machine& machine) {
  MachineState state;
  machine.save(state);
  return pack(state);
}

/// Calls `use(machine, traffic)`.
void spread(const Image& image, const Buffer<uint32_t>& rankOf, int ranks, auto&& use) {
  withTeam(ranks, [&](Team& team) {
    const sim::Tables& tables = *sim::tablesOf(image);
    const Division division(tables, rankOf, ranks);
    Console console;
    scatter(tables, division, team, console);
    Traffic traffic;
    use(*spreadMachine(tables, division, team, false, traffic), traffic);
  });
}

/// Deals the neurons out at random, and lengthens the delays between ranks to at least `least`.
Buffer<uint32_t> deal(Network& network, int ranks, Tick least, Dice& dice) {
  Buffer<uint32_t> rankOf(network.neurons.size());
  for (uint32_t& rank : rankOf) rank = dice.between(0, ranks - 1);
  for (Synapse& synapse : network.synapses) {
    if (rankOf[synapse.pre] != rankOf[synapse.post]) synapse.delay = std::max(synapse.delay, least);
  }
  return rankOf;
}

TEST(Spread, GivesTheSpikesAndTheStateOfOneProcess) {
  for (uint64_t seed = 8000; seed < 8060 && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Case test = randomCaseToSave(seed);
    Dice dice(~seed);
    const int ranks = static_cast<int>(dice.between(1, 4));
    const auto rankOf = deal(test.network, ranks, dice.oneOf({1, 2, 3, 7, 20}), dice);
    if (seed % 10 == 0) addLearning(test.network, dice);
    const auto image = compile(test.network);
    const auto whole = image->boot(1);

    spread(*image, rankOf, ranks, [&](Machine& machine, const Traffic& /*traffic*/) {
      SpikeLog expected;
      SpikeLog log;
      for (Machine* each : {whole.get(), &machine}) {
        each->reset(test.key);
        each->inject(test.inputs);
      }
      for (Halt halt = Halt::Reached; halt != Halt::Silent && machine.now() < test.ticks;) {
        const Tick until = machine.now() + dice.between(1, 150);
        halt = whole->advance(until, expected);
        log.stopFrom = dice.between(machine.now(), 2 * until);
        Halt own = Halt::Stopped;
        while (own == Halt::Stopped) own = machine.advance(until, log);
        ASSERT_EQ(log.spikes, expected.spikes);
        ASSERT_EQ(own, halt);
        ASSERT_EQ(machine.now(), whole->now());
        ASSERT_TRUE(stateOf(machine) == stateOf(*whole));
        if (dice.chance(0.5)) continue;
        MachineState state;
        whole->save(state);
        machine.reset(test.key);
        machine.restore(state);
        machine.inject(
            {std::ranges::lower_bound(test.inputs, at(state.now, 0)), test.inputs.end()});
      }
    });
  }
}

/// Modules of equal size, whose neurons are mixed up, with delays of 1 to 3 inside each.
Network modules(uint32_t count, Tick delayBetween) {
  constexpr uint32_t kEach = 100;
  Dice dice(1);
  Network network;
  for (uint32_t id = 0; id < count * kEach; ++id) {
    network.neurons.push_back({.threshold = dice.real(3, 9), .bias = 1});
    for (int i = 0; i < 10; ++i) {
      const uint32_t mate = dice.between(0, kEach - 1) * count + id % count;
      network.synapses.push_back(synapse(id, mate, dice.real(-1, 1), dice.between(1, 3)));
    }
    network.synapses.push_back(synapse(id, (id + 1) % (count * kEach), 0.3, delayBetween));
  }
  return network;
}

TEST(Spread, ExchangesOnceForEachLeastDelayBetweenRanks) {
  const Case test{.network = modules(4, 10), .ticks = 200};
  const auto image = compile(test.network);
  Console console;
  const auto rankOf = chooseRanks(*sim::tablesOf(*image), 4, console);
  spread(*image, rankOf, 4, [&](Machine& machine, const Traffic& traffic) {
    EXPECT_EQ(run(machine, test), run(*image->boot(1), test));
    EXPECT_EQ(traffic.exchanges, 20);
    // An order and a report for each of three ranks, and a ring of four less the link into rank 0.
    EXPECT_EQ(traffic.messages, 20 * (2 * 3 + 3));
  });
}

TEST(Spread, SkipsTheTicksInWhichNothingHappens) {
  Case test{.inputs = {at(0, 0)}, .ticks = 3'000'000'000};
  test.network.neurons = {{.isInput = true}, {}, {}};
  test.network.synapses = {synapse(0, 1, 1, 1), synapse(1, 2, 1, 2'000'000'000)};
  const auto image = compile(test.network);
  spread(*image, {0, 1, 2}, 3, [&](Machine& machine, const Traffic& traffic) {
    EXPECT_EQ(run(machine, test), (std::vector{at(0, 0), at(1, 1), at(2'000'000'001, 2)}));
    EXPECT_LE(traffic.exchanges, 5);
  });
}

TEST(ChooseRanks, FindsModulesThatOnlyTheirSynapsesShow) {
  const Network network = modules(8, 1);
  const auto image = compile(network);
  Console console;
  const auto rankOf = chooseRanks(*sim::tablesOf(*image), 4, console);
  // Keeping modules whole cuts at most one synapse of each neuron; chance would cut eight.
  const auto crosses = [&](const Synapse& s) { return rankOf[s.pre] != rankOf[s.post]; };
  EXPECT_LE(std::ranges::count_if(network.synapses, crosses), 1.2 * 800);
  for (uint32_t rank = 0; rank < 4; ++rank) EXPECT_NEAR(std::ranges::count(rankOf, rank), 200, 30);
}

}  // namespace
}  // namespace spk::testing
