#include "runtime/engine/driver.h"

#include <algorithm>

namespace spk {
namespace {

using namespace std::chrono_literals;

constexpr auto kLap = 200us;
constexpr int64_t kMaxLapTicks = 256;
constexpr int64_t kMaxLapTicksWithThreads = 8;  // Activity can grow tenfold in a few ticks.
// Sharing a tick costs a few microseconds. The gap keeps the choice from flapping.
constexpr auto kTickWorthSharing = 10us;
constexpr auto kTickNotWorthSharing = 6us;

}  // namespace

Driver::Driver(const std::vector<Kernel*>& kernels, int threads, Relay* relay)
    : relay_(relay), threads_(std::min<size_t>(std::max(threads, 1), kernels.size())) {
  for (Kernel* kernel : kernels) blocks_.push_back({kernel});
}

void Driver::reset(const RunKey& key) {
  now_ = upcoming_ = 0;
  unsent_ = {};
  inputs_.clear();
  injected_ = 0;
  for (const Block& block : blocks_) block.kernel->reset(key);
}

void Driver::inject(std::span<const Spike> spikes) {
  inputs_.erase(inputs_.begin(), inputs_.begin() + injected_);
  injected_ = 0;
  const auto added = inputs_.insert(inputs_.end(), spikes.begin(), spikes.end());
  std::inplace_merge(inputs_.begin(), added, inputs_.end());
  inputs_.erase(std::unique(inputs_.begin(), inputs_.end()), inputs_.end());
}

Halt Driver::advance(Tick until, SpikeSink& sink) {
  lapStart_ = Clock::now();
  ticksLeftInLap_ = lapTicks_;
  const Halt halt = runTicks(until, sink);
  if (!relay_) flush();
  return halt;
}

void Driver::flush() {
  if (relay_) unsent_ = relay_->take(now_ - 1);
  if (unsent_.empty()) return;
  for (const Block& block : blocks_) block.kernel->send(now_ - 1, unsent_);
  unsent_ = {};
}

Halt Driver::runTicks(Tick until, SpikeSink& sink) {
  while (now_ < until) {
    if (relay_) unsent_ = relay_->take(now_ - 1);
    const Tick next = upcoming_ =
        std::min({runBlocks(), nextInput(), relay_ ? relay_->next() + 1 : kNever});
    unsent_ = {};
    if (next >= kNever) return Halt::Silent;
    if (next > now_) {
      now_ = std::min(next, until);
      continue;
    }
    if (blocks_.size() == 1 && nextInput() > now_) {
      // In halves, as they were stored a moment ago: one load of both would stall.
      unsent_ = {blocks_[0].fired.data(), blocks_[0].fired.size()};
    } else {
      gatherSpikes();
    }
    const bool lapEnds = --ticksLeftInLap_ == 0;
    if (lapEnds) pace();
    const Tick tick = now_++;
    if ((lapEnds || !unsent_.empty()) && !sink.onSpikes(tick, unsent_)) return Halt::Stopped;
  }
  return Halt::Reached;
}

/// Returns the earliest tick that any block needs. Those that need `now_` have run it.
inline Tick Driver::runBlocks() {
  if (parallel_) {
    crew_->run(blocks_.size(), [this](size_t index) { runBlock(blocks_[index]); });
  } else {
    for (Block& block : blocks_) runBlock(block);
  }
  Tick next = kNever;
  for (const Block& block : blocks_) next = std::min(next, block.next);
  return next;
}

inline void Driver::runBlock(Block& block) {
  block.next = block.kernel->step(now_, unsent_, block.fired);
}

void Driver::gatherSpikes() {
  gathered_.clear();
  while (nextInput() <= now_) gathered_.push_back(inputs_[injected_++].neuron);
  for (const Block& block : blocks_) {
    const size_t filled = gathered_.size();
    gathered_.resize(filled + block.fired.size());
    std::copy(block.fired.begin(), block.fired.end(), gathered_.data() + filled);
  }
  unsent_ = gathered_;
}

/// Times the lap just run, to choose the next one's length and whether to share its ticks.
void Driver::pace() {
  const auto time = Clock::now();
  const auto perTick = (time - lapStart_) / lapTicks_ + 1ns;
  lapStart_ = time;
  const int64_t most = threads_ > 1 ? kMaxLapTicksWithThreads : kMaxLapTicks;
  ticksLeftInLap_ = lapTicks_ =
      std::clamp<int64_t>(kLap / perTick, 1, std::min(most, 2 * lapTicks_));
  parallel_ = threads_ > 1 && perTick > (parallel_ ? kTickNotWorthSharing : kTickWorthSharing);
  if (parallel_ && !crew_) crew_ = std::make_unique<Crew>(threads_);
}

}  // namespace spk
