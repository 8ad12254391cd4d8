#include "runtime/session/target.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>

#include "runtime/support/archive.h"
#include "runtime/support/files.h"

namespace spk {

namespace fs = std::filesystem;

uint64_t Image::fingerprint() const {
  llvm::SmallString<128> name;
  std::error_code problem = llvm::sys::fs::createUniqueDirectory("spk", name);
  if (problem) throw Error(Fault::File, "cannot make a temporary folder: {}", problem.message());
  const fs::path folder = name.c_str();
  const auto discard = llvm::make_scope_exit([&] { fs::remove_all(folder, problem); });
  write(folder / "image");
  uint64_t sum = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) sum += digestOf(readFile(entry.path())->getBuffer());
  }
  return sum;
}

}  // namespace spk
