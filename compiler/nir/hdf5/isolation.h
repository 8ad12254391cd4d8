// libhdf5 can crash or loop on a damaged file, so it is only ever called in a child process.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>
#include <string>

namespace spk::nir {

/// What `work` returns in a child process, or nothing if the child dies. An Error that it throws is
/// thrown again here, with its fault and message.
std::optional<std::string> runIsolated(llvm::function_ref<std::string()> work);

/// In the child: ends it unless this is called again within so many seconds of processor time.
void allowSeconds(double seconds);

}  // namespace spk::nir
