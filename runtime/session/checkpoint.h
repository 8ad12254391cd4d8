// The file from which a batch of runs goes on. docs/formats.md has its layout.
#pragma once

#include <chrono>
#include <functional>

#include "runtime/session/batch_identity.h"

namespace spk {

struct CheckpointOptions {
  std::filesystem::path path;
  bool resumes = false;
  std::chrono::duration<double> interval{60};
  /// What is being recorded. It must be the same when the runs go on.
  std::string recording;
};

/// How far the runs of a batch have got.
struct Progress {
  /// By run. Those that are not `finished` hold nothing that counts.
  std::vector<std::vector<Reading>> readings;
  std::vector<uint8_t> finished;
  RunStats stats;                         ///< Of the finished runs.
  std::map<int64_t, std::string> paused;  ///< What `Session::save` gave.
};

class Checkpoint {
 public:
  /// Reads the file if it is to be resumed. Throws an Error if it is damaged or belongs to other
  /// runs than `plan`'s, or if a fresh start would overwrite unfinished work.
  Checkpoint(CheckpointOptions options, const Image& image, const BatchPlan& plan);

  const CheckpointOptions& options() const { return options_; }
  /// Whether there was a file to go on from.
  bool resumed() const { return resumed_; }
  Progress& progress() { return progress_; }

  /// Saves a listener's state with the runs'. If `resumed`, that is restored at once.
  void attach(std::function<void(Archive&)> listener);

  /// Whether the interval has passed since the last save.
  bool isDue() const { return Clock::now() - saved_ >= options_.interval; }
  /// The file is replaced whole, or not at all. A `complete` one has no work left in it.
  void save(bool complete);

 private:
  using Clock = std::chrono::steady_clock;

  void load(const Manifest& manifest);
  void requireSame(const BatchIdentity& saved, std::string_view recording) const;
  void refuseToOverwrite() const;

  CheckpointOptions options_;
  BatchIdentity identity_;
  Progress progress_;
  bool resumed_ = false;
  std::function<void(Archive&)> listener_;
  std::string listenerState_;
  Clock::time_point saved_ = Clock::now();
};

}  // namespace spk
