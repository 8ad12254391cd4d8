#include "runtime/session/ledger.h"

#include <algorithm>

namespace spk {

Ledger::Ledger(const BatchPlan& plan, const Manifest& manifest)
    : checkpoint_(plan.checkpoint),
      all_(plan.only.value_or(RunRange{0, plan.runsOf(manifest)})),
      progress_(checkpoint_ ? checkpoint_->progress() : own_),
      next_(all_.first) {
  progress_.readings.resize(size());
  progress_.finished.resize(size());
}

RunRange Ledger::take(int64_t most) {
  const std::lock_guard lock(mutex_);
  const auto nextIs = [&](bool finished) {
    return next_ < all_.end && (progress_.finished[next_ - all_.first] != 0) == finished;
  };
  while (nextIs(true)) ++next_;
  const int64_t first = next_;
  while (next_ - first < most && nextIs(false)) ++next_;
  return {first, next_};
}

void Ledger::abandon() {
  const std::lock_guard lock(mutex_);
  next_ = all_.end;
}

std::string Ledger::pausedState(int64_t run) {
  if (!checkpoint_) return {};
  const std::lock_guard lock(mutex_);
  const auto found = progress_.paused.find(run);
  return found == progress_.paused.end() ? std::string() : found->second;
}

void Ledger::pause(int64_t run, std::string state, bool alone, bool complete) {
  const std::lock_guard lock(mutex_);
  progress_.paused[run] = std::move(state);
  unsaved_ = true;
  if (alone || checkpoint_->isDue()) save(complete);
}

void Ledger::finish(int64_t first, std::span<std::vector<Reading>> readings,
                    const RunStats& stats) {
  const std::lock_guard lock(mutex_);
  for (int64_t i = 0; i < std::ssize(readings); ++i) {
    progress_.readings[first - all_.first + i] = std::move(readings[i]);
    progress_.finished[first - all_.first + i] = 1;
    progress_.paused.erase(first + i);
  }
  progress_.stats += stats;
  unsaved_ = true;
  if (checkpoint_ && checkpoint_->isDue()) save(false);
}

void Ledger::show(int64_t run, std::vector<Reading> readings, const RunStats& stats) {
  const std::lock_guard lock(mutex_);
  progress_.readings[run - all_.first] = std::move(readings);
  shown_[run] = stats;
}

void Ledger::save(bool complete) {
  checkpoint_->save(complete);
  unsaved_ = false;
}

Batch Ledger::close() {
  const bool complete = std::ranges::count(progress_.finished, 0) == 0;
  if (checkpoint_ && unsaved_) save(complete);
  Batch batch{std::move(progress_.readings), progress_.stats};
  int64_t count = 0;
  while (count < size() && (progress_.finished[count] || shown_.contains(all_.first + count)))
    ++count;
  batch.runs.resize(count);
  for (const auto& [run, stats] : shown_) batch.stats += stats;
  return batch;
}

}  // namespace spk
