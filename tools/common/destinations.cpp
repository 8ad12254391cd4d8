#include "tools/common/destinations.h"

#include <map>

#include "runtime/support/error.h"
#include "runtime/support/files.h"

namespace spk {

namespace fs = std::filesystem;

void checkDestinations(llvm::ArrayRef<NamedFile> written, llvm::ArrayRef<NamedFile> read) {
  std::map<fs::path, std::string_view> writers;
  for (const auto& [role, path] : written) {
    std::error_code problem;
    if (path.empty() || fs::is_other(path, problem)) continue;  // A pipe or a device loses nothing.
    for (const NamedFile& input : read) {
      if (fs::equivalent(path, input.path, problem))
        throw Error(Fault::File, "{} would overwrite {}", role, input.role).at({path});
    }
    if (hasExtension(path, ".spk"))
      throw Error(Fault::File, "{} writes no source, so it takes no .spk file", role).at({path});

    fs::path place = fs::weakly_canonical(fs::absolute(path));
    if (!place.has_filename()) place = place.parent_path();
    if (!fs::exists(fs::status(place.parent_path(), problem)))
      throw Error(Fault::File, "cannot write '{}': {}", path.string(), problem.message());
    if (const auto [first, isNew] = writers.emplace(place, role); !isNew) {
      throw Error(Fault::File, "{} needs a file of its own, and {} writes this one", role,
                  first->second)
          .at({path});
    }
  }
}

}  // namespace spk
