// A machine that takes another's state goes on as that one would have.
#include <gtest/gtest.h>

#include "runtime/session/machine_state.h"
#include "runtime/support/archive.h"
#include "tests/unit/engine/networks.h"
#include "tests/unit/engine/spike_log.h"

namespace spk::testing {
namespace {

std::string stateOf(Machine& machine) {
  MachineState state;
  EXPECT_TRUE(machine.save(state));
  return pack(state);
}

void restore(Machine& machine, const Case& test, const MachineState& state) {
  machine.reset(test.key);
  ASSERT_TRUE(machine.restore(state));
  machine.inject({std::ranges::lower_bound(test.inputs, at(state.now, 0)), test.inputs.end()});
}

TEST(MachineState, CarriesARunFromMachineToMachine) {
  for (uint64_t seed = 7000; seed < 7120 && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Case test = randomCaseToSave(seed);
    Dice dice(~seed);
    if (seed % 3 == 0) addLearning(test.network, dice);
    const auto image = compile(test.network);
    const auto whole = image->boot(1);
    SpikeLog expected;
    whole->reset(test.key);
    whole->inject(test.inputs);
    const Halt end = whole->advance(test.ticks, expected);

    SpikeLog log;
    auto machine = image->boot(1);
    machine->reset(test.key);
    machine->inject(test.inputs);
    Halt halt = Halt::Reached;
    while (halt != Halt::Silent && machine->now() < test.ticks) {
      MachineState state;
      unpack(stateOf(*machine), state);
      if (dice.chance(0.8)) {
        machine = sim::boot(*image, {.blocks = dice.oneOf({1, 2, 5})});
        restore(*machine, test, state);
      }
      halt = machine->advance(std::min(machine->now() + dice.between(1, 60), test.ticks), log);
    }
    ASSERT_EQ(log.spikes, expected.spikes);
    ASSERT_EQ(halt, end);
    ASSERT_TRUE(stateOf(*machine) == stateOf(*whole));
  }
}

TEST(MachineState, IsRefusedIfItDoesNotFit) {
  const Case test = randomCase(1);
  const auto image = compile(test.network);
  const size_t neurons = test.network.neurons.size();
  const auto expectRefused = [&](auto&& spoil) {
    MachineState state = MachineState::sized(neurons, 0);
    state.now = 5;
    spoil(state);
    EXPECT_THROW(restore(*image->boot(1), test, state), Error);
  };
  expectRefused([](MachineState& state) { state.voltages.pop_back(); });
  expectRefused([](MachineState& state) { state.inFlight[4].add(NeuronId{0}, 1); });
  expectRefused([&](MachineState& state) { state.inFlight[5].add(NeuronId(neurons), 1); });
  expectRefused([](MachineState& state) { state.inFlight[5].learners.push_back(0); });
}

}  // namespace
}  // namespace spk::testing
