// What every back end provides. The evaluator and the tools know targets only by this.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "runtime/network/manifest.h"
#include "runtime/session/machine.h"
#include "runtime/support/console.h"

namespace spk {

struct TargetOptions {
  bool approximate = false;                   ///< --approximate
  std::optional<std::filesystem::path> chip;  ///< --chip: replaces the built-in description.
  std::optional<int> chips;                   ///< --chips
  std::vector<double> spikeCounts;            ///< --profile: of each neuron in a typical run.
  /// Whether every neuron's spikes are wanted (--spikes, --verify), and not only the probes'.
  bool recordAll = false;
};

/// The figures of `spkc --json`. They count what is on the chip.
struct ImageSummary {
  std::string target;
  uint64_t neurons = 0;
  uint64_t synapses = 0;
  uint64_t cores = 0;
  uint64_t chips = 0;
  int64_t timeScale = 1;  ///< The target's ticks for each step of the source.
  bool exact = true;      ///< Nothing was approximated, and there are no draws.
  uint64_t sourceSynapses = 0;
};

/// One core that is in use.
struct CoreUse {
  int chip = 0;
  int x = 0;  ///< Its place in a picture of the chip.
  int y = 0;
  std::vector<std::pair<std::string_view, double>> shares;  ///< Of each resource, from 0 to 1.
};

/// A program compiled for one target. It never changes, so many machines can share it.
class Image {
 public:
  virtual ~Image() = default;

  virtual const Manifest& manifest() const = 0;
  virtual ImageSummary summary() const = 0;
  /// The machine may use up to `threads` threads, and must not outlive the image.
  virtual std::unique_ptr<Machine> boot(int threads) const = 0;
  /// The file or folder appears whole or not at all.
  virtual void write(const std::filesystem::path& path) const = 0;
  /// Tells networks apart. Unless a target knows better, it is a digest of what `write` writes.
  virtual uint64_t fingerprint() const;

  /// For people: resources used against available, and whatever was rounded or left unproved.
  virtual void report(llvm::raw_ostream& /*out*/) const {}
  virtual std::vector<CoreUse> cores() const { return {}; }
  /// Prints a form of the target's own (--emit=mapped). Returns false if it has no such form.
  virtual bool emit(std::string_view /*form*/, llvm::raw_ostream& /*out*/) const { return false; }
};

class Target {
 public:
  virtual ~Target() = default;

  virtual std::string_view name() const = 0;
  /// Throws a located Error if the target cannot keep the program's spikes.
  virtual std::unique_ptr<Image> compile(Program program, const TargetOptions& options,
                                         Console& console) const = 0;
  /// Whether the path holds this target's kind of image, sound or damaged. A quick look only.
  virtual bool recognizes(const std::filesystem::path& path) const = 0;
  /// Throws an Error for a damaged image.
  virtual std::unique_ptr<Image> open(const std::filesystem::path& path) const = 0;
};

}  // namespace spk
