#include "runtime/engine/driver.h"

#include <gmock/gmock.h>

#include <deque>
#include <set>

#include "tests/unit/engine/networks.h"
#include "tests/unit/engine/spike_log.h"
#include "tests/unit/reference_simulator.h"

namespace spk::testing {
namespace {

using ::testing::ElementsAre;

/// One neuron that fires a fixed time after another.
struct Relay : Kernel {
  NeuronId id, source;
  Tick delay;
  std::chrono::microseconds effort{0};
  Tick failsAt = kNever;
  std::set<Tick> due;

  Relay(uint32_t self, uint32_t from, Tick after)
      : id(NeuronId{self}), source(NeuronId{from}), delay(after) {}
  void reset(const RunKey& /*key*/) override { due.clear(); }
  Tick nextEvent(Tick /*now*/) override { return due.empty() ? kNever : *due.begin(); }
  std::span<const NeuronId> update(Tick tick) override {
    if (tick >= failsAt) throw std::runtime_error("failed");
    std::this_thread::sleep_for(effort);
    due.erase(tick);
    return {&id, 1};
  }
  void send(Tick tick, std::span<const NeuronId> senders) override {
    if (std::count(senders.begin(), senders.end(), source) > 0) due.insert(tick + delay);
  }
};

TEST(Driver, JumpsOverIdleTimeAndFallsSilent) {
  constexpr Tick kFar = Tick{1} << 60;
  Relay first(1, 0, kFar), second(2, 1, 3);
  Driver driver({&first, &second}, 1);
  SpikeLog log;
  driver.reset({});
  driver.inject(std::vector{at(5, 0), at(5, 0)});
  EXPECT_EQ(driver.advance(100, log), Halt::Reached);
  EXPECT_EQ(driver.now(), 100);
  EXPECT_EQ(driver.advance(kNever, log), Halt::Silent);
  EXPECT_EQ(driver.now(), kFar + 9);
  EXPECT_THAT(log.spikes, ElementsAre(at(5, 0), at(kFar + 5, 1), at(kFar + 8, 2)));
}

TEST(Driver, GoesOnAfterAStop) {
  Relay relay(1, 0, 2);
  Driver driver({&relay}, 1);
  SpikeLog log;
  log.stopFrom = 0;
  driver.reset({});
  driver.inject(std::vector{at(4, 0)});
  driver.inject(std::vector{at(1, 0)});
  EXPECT_EQ(driver.advance(kNever, log), Halt::Stopped);
  EXPECT_EQ(driver.now(), 2);
  log.stopFrom = kNever;
  EXPECT_EQ(driver.advance(kNever, log), Halt::Silent);
  EXPECT_THAT(log.spikes, ElementsAre(at(1, 0), at(3, 1), at(4, 0), at(6, 1)));
}

TEST(Driver, SharesSlowTicksAmongThreadsAndPassesOnTheirFailures) {
  Network network;
  network.neurons = {{.isInput = true}};
  std::deque<Relay> relays;
  std::vector<Kernel*> kernels;
  for (uint32_t id = 1; id <= 7; ++id) {
    kernels.push_back(&relays.emplace_back(id, id - 1, id));
    relays.back().effort = std::chrono::microseconds(20);
    network.neurons.push_back({});
    network.synapses.push_back({NeuronId{id - 1}, NeuronId{id}, 1, id});
  }
  std::vector<Spike> inputs;
  for (Tick tick = 0; tick < 100; ++tick) inputs.push_back(at(tick, 0));

  Driver driver(kernels, 3);
  SpikeLog log;
  driver.reset({});
  driver.inject(inputs);
  EXPECT_EQ(driver.advance(kNever, log), Halt::Silent);
  EXPECT_EQ(log.spikes, ReferenceSimulator(network, inputs).runUntil(200));

  relays.back().failsAt = 50;
  driver.reset({});
  driver.inject(inputs);
  EXPECT_THROW(driver.advance(kNever, log), std::runtime_error);
}

}  // namespace
}  // namespace spk::testing
