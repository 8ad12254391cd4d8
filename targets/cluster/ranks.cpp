#include "targets/cluster/ranks.h"

#include <dlfcn.h>
#include <llvm/Support/FileSystem.h>

#include <cstdlib>
#include <filesystem>

#include "runtime/support/error.h"

namespace spk::cluster {
namespace {

/// Open MPI's launcher sets the first, MPICH's the second, and Slurm's one of the last two.
/// Null without a launcher, and empty if it does not say.
const char* sizeOfJob() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const char* size = std::getenv(name)) return size;
  }
  return std::getenv("PMIX_RANK") ? "" : nullptr;
}

}  // namespace

bool wasLaunched() { return sizeOfJob() != nullptr; }

std::unique_ptr<Ranks> joinRanks() {
  const char* const size = sizeOfJob();
  if (!size || std::string_view(size) == "1") return std::make_unique<Ranks>();
  const std::filesystem::path program = llvm::sys::fs::getMainExecutable(nullptr, nullptr);
  const auto path = program.parent_path().parent_path() / "lib/spk/libspk_mpi.so";
  void* const module = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (!module) {
    throw Error(Fault::Target, "this spkrun cannot use MPI: {}", dlerror())
        .help("install MPI and build spk again, or give --spread=none to run each process alone");
  }
  return std::unique_ptr<Ranks>(reinterpret_cast<Ranks* (*)()>(dlsym(module, "spkJoinMpi"))());
}

}  // namespace spk::cluster
