#include "compiler/readers/table.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

#include <numeric>

#include "compiler/readers/cells.h"
#include "compiler/readers/columns.h"
#include "compiler/readers/layout.h"

namespace spk {
namespace {

constexpr size_t kAbsent = std::numeric_limits<size_t>::max();

/// Whether a heading was probably meant as `name`: "wieght", "w" or "Weight (mV)".
bool resembles(std::string_view heading, std::string_view name) {
  const std::string folded = foldName(heading);
  const std::string wanted = foldName(name);
  if (folded.empty()) return false;
  if (wanted.starts_with(folded)) return true;
  return wanted.size() > 2 &&
         (folded.find(wanted) != std::string::npos || !suggestName(folded, {wanted}).empty());
}

Layout findRequestedLayout(const TextFile& file, llvm::ArrayRef<ColumnRequest> wanted) {
  llvm::StringSet<> names;
  for (const ColumnRequest& column : wanted) names.insert(foldName(column.name));
  const size_t required = llvm::count_if(wanted, [](auto& column) { return !column.fallback; });
  return findLayout(file, required, [&](const Cells& cells) {
    return llvm::any_of(cells,
                        [&](std::string_view cell) { return names.contains(foldName(cell)); });
  });
}

/// With no names to look for, words above words are a header as well, and so is NumPy's comment.
Layout findUnrequestedLayout(const TextFile& file) {
  Layout layout = findLayout(file, 1, [](const Cells& /*cells*/) { return false; });
  if (!layout.header.empty()) return layout;
  return findLayout(file, 1, [&](const Cells& cells) {
    return cells.size() == layout.width() && llvm::none_of(cells, standsForNumber);
  });
}

Error repeatedColumn(const TextFile& file, std::string_view heading) {
  return Error(Fault::Data, "there are two columns named {}", quote(heading))
      .at(file.locate(heading))
      .help("rename or remove one");
}

/// Asks for every column that the file has.
std::vector<ColumnRequest> everyColumn(const Layout& layout) {
  std::vector<ColumnRequest> columns;
  llvm::StringSet<> seen;
  for (size_t i = 0; i < layout.width(); ++i) {
    const bool named = !layout.header.empty() && !layout.header[i].empty();
    if (named && !seen.insert(layout.header[i]).second) {
      throw repeatedColumn(*layout.body.file, layout.header[i]);
    }
    columns.push_back(
        {named ? textOf(layout.header[i]) : fmt::format("column{}", i + 1), {}, false});
  }
  return columns;
}

std::string listOf(llvm::ArrayRef<ColumnRequest> columns) {
  return llvm::join(llvm::map_range(columns, [](auto& column) { return column.name; }), ", ");
}

std::vector<size_t> matchByPosition(const Layout& layout, llvm::ArrayRef<ColumnRequest> wanted) {
  const size_t width = layout.width();
  if (width > wanted.size() ||
      llvm::any_of(wanted.drop_front(width), [](auto& column) { return !column.fallback; })) {
    throw Error(Fault::Data, "the table has {} {} and no header", width,
                width == 1 ? "column" : "columns")
        .at(layout.body.locate(0, 0))
        .help(fmt::format("add a line that names them, from: {}", listOf(wanted)));
  }
  std::vector<size_t> sources(wanted.size(), kAbsent);
  std::iota(sources.begin(), sources.begin() + width, 0);
  return sources;
}

/// Throws unless the column may be absent, and no unused heading looks like a misspelling of it.
void checkAbsence(const Layout& layout, llvm::ArrayRef<ColumnRequest> wanted, size_t absent,
                  llvm::ArrayRef<size_t> sources) {
  const TextFile& file = *layout.body.file;
  const ColumnRequest& column = wanted[absent];
  Error error(Fault::Data, "the table has no column '{}'", column.name);
  for (size_t i = 0; i < layout.header.size(); ++i) {
    if (llvm::is_contained(sources, i) || !resembles(layout.header[i], column.name)) continue;
    throw Error(error.at(file.locate(layout.header[i]))
                    .help(fmt::format("did you mean '{}' by {}? If not, give it a name less alike",
                                      column.name, quote(layout.header[i]))));
  }
  if (column.fallback && llvm::any_of(sources, [](size_t i) { return i != kAbsent; })) return;
  throw Error(error.at(file.locate(layout.header[0]))
                  .help(fmt::format("the columns that are read are: {}", listOf(wanted))));
}

std::vector<size_t> matchByName(const Layout& layout, llvm::ArrayRef<ColumnRequest> wanted) {
  std::vector<size_t> sources(wanted.size(), kAbsent);
  for (size_t i = 0; i < layout.header.size(); ++i) {
    const std::string heading = foldName(layout.header[i]);
    const auto* match =
        llvm::find_if(wanted, [&](auto& column) { return foldName(column.name) == heading; });
    if (match == wanted.end()) continue;
    size_t& source = sources[match - wanted.begin()];
    if (source != kAbsent) throw repeatedColumn(*layout.body.file, layout.header[i]);
    source = i;
  }
  for (size_t i = 0; i < wanted.size(); ++i) {
    if (sources[i] == kAbsent) checkAbsence(layout, wanted, i, sources);
  }
  return sources;
}

Column takeColumn(Columns& read, size_t source, const ColumnRequest& request) {
  Column column{request.name};
  if (source == kAbsent) {
    const double fallback = request.fallback.value_or(0);
    if (const auto whole = asInteger(fallback)) {
      column.values = Buffer<int64_t>(read.rows, *whole);
    } else {
      column.values = Buffer<double>(read.rows, fallback);
    }
  } else if (read.roles[source] == Role::Text) {
    std::vector<std::string> texts(read.rows);
    llvm::transform(read.texts[source], texts.begin(), textOf);
    column.values = std::move(texts);
  } else {
    std::visit([&](auto& values) { column.values = std::move(values); }, read.numbers[source]);
  }
  return column;
}

}  // namespace

Table readTable(const std::filesystem::path& path, const TableRequest& request) {
  const auto file = std::make_shared<const TextFile>(path);
  const bool whole = request.columns.empty();
  const Layout layout =
      whole ? findUnrequestedLayout(*file) : findRequestedLayout(*file, request.columns);
  const std::vector<ColumnRequest> wanted = whole ? everyColumn(layout) : request.columns;
  const std::vector<size_t> sources = whole || layout.header.empty()
                                          ? matchByPosition(layout, wanted)
                                          : matchByName(layout, wanted);

  std::vector<Role> roles(layout.width(), Role::Skip);
  for (const auto [column, source] : llvm::zip(wanted, sources)) {
    if (source != kAbsent) roles[source] = column.numeric ? Role::Number : Role::NumberOrText;
  }
  Columns read = readColumns(layout.body, roles);

  Table table{.rows = read.rows};
  for (const auto [column, source] : llvm::zip(wanted, sources)) {
    if (whole) refuseDamagedNumbers(*file, read.texts[source]);
    table.columns.push_back(takeColumn(read, source, column));
  }
  // Shared, as each column may keep a copy of this function.
  const auto places = std::make_shared<const std::vector<size_t>>(sources);
  table.locate = [file, body = layout.body, places](size_t row, size_t column) {
    return body.locate(row, places->at(column));
  };
  return table;
}

}  // namespace spk
