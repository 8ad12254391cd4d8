#include "compiler/readers/array_file.h"

#include "compiler/readers/columns.h"
#include "compiler/readers/graph_formats.h"
#include "compiler/readers/layout.h"
#include "compiler/readers/npy.h"
#include "runtime/support/files.h"

namespace spk {

Numbers readArray(const std::filesystem::path& path) {
  auto bytes = readFile(path);
  if (isNpy(bytes->getBuffer())) return parseNpy(path.string(), bytes->getBuffer());

  const TextFile file(path, std::move(bytes));
  if (const auto banner = findMatrixMarketBanner(file.text())) {
    throw Error(Fault::Data, "a Matrix Market file cannot be read as a dense array")
        .at(file.locate(*banner))
        .help("read it as a graph, or save the matrix as CSV or .npy");
  }
  const Layout layout = findLayout(file, [](const Cells& /*cells*/) { return false; });
  std::vector<Role> roles(layout.width(), Role::Number);
  const bool labelsRows =
      layout.header.size() > 1 && (layout.header[0].empty() || !layout.isNumeric(0));
  if (labelsRows) roles[0] = Role::Skip;
  return readMatrix(layout.body, roles);
}

}  // namespace spk
