// A program compiled for TrueNorth, and what can be done with one.
#pragma once

#include "runtime/session/target.h"
#include "targets/mapping/source_map.h"
#include "targets/truenorth/chip.h"
#include "targets/truenorth/ports.h"

namespace spk::truenorth {

struct Compiled {
  Chip chip;
  Model model;
  std::vector<Site> sites;  ///< For each core.
  Ports ports;
  mapping::SourceMap map;
  Manifest manifest;

  /// The chip's ticks for each step of the source.
  Tick timeScale() const { return map.time.scale * manifest.ticksPerStep; }
  /// What the host must send for the program's own inputs, in its first run. Sorted.
  std::vector<Stimulus> ownStimulus() const;
};

Compiled lower(Program program, const TargetOptions& options, Console& console);

/// Runs the model in the emulator. It must not outlive `compiled`.
std::unique_ptr<Machine> boot(const Compiled& compiled, int threads);

constexpr int kImageVersion = 1;
constexpr std::string_view kStimulusFile = "input.sfti";
constexpr std::string_view kModelFile = "model.json";
constexpr std::string_view kManifestFile = "manifest.json";

void writeImage(const Compiled& compiled, const std::filesystem::path& folder);
/// Checks every index, so the result is safe whoever wrote the files.
Compiled readImage(const std::filesystem::path& folder);

/// A line for each neuron, with the source neuron that it is, or works for.
void printCores(const Compiled& compiled, llvm::raw_ostream& out);

/// A MATLAB class for IBM's Corelet Programming Environment, which builds the same cores.
void writeCorelet(const Compiled& compiled, llvm::raw_ostream& out);

}  // namespace spk::truenorth
