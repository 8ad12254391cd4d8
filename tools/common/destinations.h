// A slip on the command line must cost neither a file nor a long run.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <filesystem>
#include <string_view>

namespace spk {

struct NamedFile {
  std::string_view role;       ///< What a message calls it: "--spikes", "the program".
  std::filesystem::path path;  ///< Empty if it was not given.
};

/// Throws if a file that is to be written has no folder, is a .spk file, or is named twice.
void checkDestinations(llvm::ArrayRef<NamedFile> written, llvm::ArrayRef<NamedFile> read);

}  // namespace spk
