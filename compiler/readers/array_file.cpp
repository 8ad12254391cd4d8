#include "compiler/readers/array_file.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/readers/columns.h"
#include "compiler/readers/graph_formats.h"
#include "compiler/readers/layout.h"
#include "compiler/readers/npy.h"
#include "runtime/support/files.h"

namespace spk {
namespace {

/// pandas heads columns that have no names "0,1,2", which shows only if the rows are unlike that:
/// written with points, or spikes.
void refuseColumnNumbers(Body body) {
  Cells top;
  Cells next;
  if (!body.takeRow(top) || !body.takeRow(next) || top.size() < 3) return;
  for (size_t i = 0; i < top.size(); ++i) {
    if (top[i] != std::to_string(i)) return;
  }
  const auto hasPoint = [](llvm::StringRef cell) { return cell.contains('.'); };
  const auto isBit = [](std::string_view cell) { return cell == "0" || cell == "1"; };
  if (!llvm::all_of(next, hasPoint) && (top.size() < 4 || !llvm::all_of(next, isBit))) return;
  throw Error(Fault::Data, "this row may hold data, or number the columns as pandas does")
      .at(body.file->locate(top[0]))
      .help("remove it or, if it is data, write its first number as 0.0");
}

}  // namespace

Numbers readArray(const std::filesystem::path& path) {
  auto bytes = readFile(path);
  if (isNpy(bytes->getBuffer())) return parseNpy(path.string(), bytes->getBuffer());

  const TextFile file(path, std::move(bytes));
  if (const auto banner = findMatrixMarketBanner(file.text())) {
    throw Error(Fault::Data, "a Matrix Market file cannot be read as a dense array")
        .at(file.locate(*banner))
        .help("read it as a graph, or save the matrix as CSV or .npy");
  }
  const Layout layout = findLayout(file, 1, [](const Cells& /*cells*/) { return false; });
  if (layout.header.empty()) refuseColumnNumbers(layout.body);
  std::vector<Role> roles(layout.width(), Role::Number);
  const bool labelsRows =
      layout.header.size() > 1 && (layout.header[0].empty() || !layout.isNumeric(0));
  if (labelsRows) roles[0] = Role::Skip;
  return readMatrix(layout.body, roles);
}

}  // namespace spk
