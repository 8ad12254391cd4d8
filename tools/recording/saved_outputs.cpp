#include "tools/recording/saved_outputs.h"

#include <algorithm>

#include "compiler/values/convert.h"
#include "compiler/values/indexing.h"
#include "compiler/values/printing.h"
#include "tools/recording/tables.h"

namespace spk {
namespace {

bool isSequence(const Value& value) { return value.as<List>() || value.as<Array>(); }

std::vector<Value> cellsOf(const Value& value) {
  return isSequence(value) ? itemsOf(value) : std::vector{value};
}

void writeRow(const std::vector<Value>& cells, llvm::raw_ostream& out) {
  for (const Value& cell : cells) {
    if (&cell != cells.data()) out << ',';
    if (cell.object()) {
      out << csvCell(cell.as<String>() ? toString(cell) : toText(cell));
    } else if (!cell.isNull()) {
      writeText(cell, out);
    }
  }
  // Readers skip an empty line, and would lose the row.
  out << (cells.empty() || (cells.size() == 1 && cells.front().isNull()) ? "\"\"\n" : "\n");
}

/// A record is a table with a column for each field. Anything else has a row for each item.
void writeCsv(const Value& value, llvm::raw_ostream& out) {
  const auto* record = value.as<Record>();
  if (!record) {
    for (const Value& row : cellsOf(value)) writeRow(cellsOf(row), out);
    return;
  }
  writeRow(itemsOf(value), out);
  std::vector<std::vector<Value>> columns;
  size_t rows = 0;
  for (const auto& field : record->fields)
    rows = std::max(rows, columns.emplace_back(cellsOf(field.second)).size());
  for (size_t row = 0; row < rows; ++row) {
    std::vector<Value> cells;
    cells.reserve(columns.size());
    for (const std::vector<Value>& column : columns)
      cells.push_back(row < column.size() ? column[row] : Value());
    writeRow(cells, out);
  }
}

/// Null becomes NaN, so integers with a null among them become floats.
void writeNpy(const Value& value, llvm::raw_ostream& out) {
  Ref<Array> array = toNumbers(value);
  if (llvm::is_contained(array->words, kNullInteger)) array = array->converted(Dtype::Float);
  out << NpyWriter::header(
      array->dtype == Dtype::Float ? NpyWriter::Type::Real : NpyWriter::Type::Integer,
      array->shape);
  out.write(reinterpret_cast<const char*>(array->words.data()),
            array->words.size() * sizeof(int64_t));
}

}  // namespace

void saveOutput(const std::string& name, const Value& value, const std::filesystem::path& path) {
  writeFile(path, [&](llvm::raw_ostream& out) {
    if (hasExtension(path, ".json")) {
      writeJson(value, out);
      out << '\n';
    } else if (!hasExtension(path, ".npy")) {
      writeCsv(value, out);
    } else {
      try {
        writeNpy(value, out);
      } catch (const Error& error) {
        throw Error(error.fault(), "the output '{}' is not one array: {}", name, error.what())
            .help("save it as .csv or .json");
      }
    }
  });
}

}  // namespace spk
