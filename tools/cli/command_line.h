// The options of both programs. docs/commands.md is their reference.
#pragma once

#include "compiler/nir/request.h"
#include "compiler/options.h"
#include "runtime/session/checkpoint.h"
#include "targets/cluster/spread.h"
#include "tools/recording/recording.h"

namespace spk {

struct CommonFlags {
  std::vector<std::filesystem::path> files;
  Options options;
  bool targetGiven = false;
  std::optional<int64_t> steps;
  bool json = false;
  std::filesystem::path report;
  nir::Request nir;  ///< Its stimulus is still to be read.
  std::filesystem::path stimulus;
};

struct CompileFlags : CommonFlags {
  std::filesystem::path output;
  std::filesystem::path profile;
  std::string emit;
  bool verify = false;
  bool format = false;
  bool inPlace = false;
  bool check = false;
};

/// An output, and the file that it goes to.
struct OutputTo {
  std::string name;
  std::filesystem::path path;
};

struct RunFlags : CommonFlags {
  std::vector<std::pair<std::string, std::string>> inputs;
  std::optional<int64_t> runs;
  RecordingRequest recording;
  CheckpointOptions checkpoint;
  cluster::Spread spread = cluster::Spread::Choose;
  std::vector<OutputTo> saves;
  std::vector<OutputTo> plots;  ///< Without a name, of the first that can be drawn.
  std::vector<std::string> why;
  int depth = 1;
  bool debug = false;

  bool test = false;
  std::string only;
};

/// The program is to end with this status, and has said why.
struct Exit {
  int status;
};

CompileFlags parseCompileFlags(int argc, char** argv);
RunFlags parseRunFlags(int argc, char** argv);

}  // namespace spk
