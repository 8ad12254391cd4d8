#include "compiler/builtins/given_data.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>

#include "compiler/values/convert.h"
#include "compiler/values/indexing.h"

namespace spk {
namespace {

bool sameHeading(llvm::StringRef one, llvm::StringRef other) {
  return one.trim().equals_insensitive(other.trim());
}

Value columnFor(const ColumnRequest& wanted, const Record& table, int64_t rows,
                const std::vector<std::string>& unused) {
  for (const auto& [name, column] : table.fields) {
    if (sameHeading(name, wanted.name)) return wanted.numeric ? toNumbers(column) : column;
  }
  // A slip in a heading must not pass for the default.
  const std::string near = suggestName(wanted.name, unused);
  if (!wanted.fallback || !near.empty())
    throw Error(Fault::Data, "the table has no column '{}'", wanted.name).help(near);
  const std::optional<int64_t> whole = asInteger(*wanted.fallback);
  return whole ? arrayOf(std::vector(rows, *whole)) : arrayOf(std::vector(rows, *wanted.fallback));
}

Buffer<int64_t> endsOf(const Value& data, int64_t vertices) {
  const Ref<Array> ends = toIntegers(data);
  for (const int64_t end : ends->words) {
    if (end < 0 || end >= vertices)
      throw Error(Fault::Data, "an edge ends at {}, but there are {} vertices", end, vertices);
  }
  return ends->words;
}

Numbers lengthsOf(const Value& data, bool allowNegative) {
  const Ref<Array> lengths = toNumbers(data);
  for (int64_t i = 0; i < lengths->size(); ++i) {
    const double length = lengths->real(i);
    if (std::isfinite(length) && (length >= 0 || allowNegative)) continue;
    throw Error(Fault::Data, "edge {} has the length {}, which must be finite{}", i, length,
                allowNegative ? "" : " and not negative");
  }
  if (lengths->dtype != Dtype::Float) return {{lengths->size()}, lengths->words};
  Buffer<double> reals(lengths->size());
  for (int64_t i = 0; i < lengths->size(); ++i) reals[i] = lengths->real(i);
  return {{lengths->size()}, std::move(reals)};
}

}  // namespace

Value givenTable(const Value& data, const TableRequest& request) {
  const auto* table = data.as<Record>();
  if (!table) throw typeError("a file or a record of columns", data);
  const int64_t rows = table->fields.empty() ? 0 : lengthOf(table->fields.front().second);
  std::vector<std::string> unused;
  for (const auto& field : table->fields) {
    if (const int64_t length = lengthOf(field.second); length != rows) {
      throw Error(Fault::Shape, "the column '{}' has {} rows, and the first has {}", field.first,
                  length, rows);
    }
    const auto names = [&](const ColumnRequest& it) { return sameHeading(it.name, field.first); };
    if (std::ranges::none_of(request.columns, names)) unused.push_back(field.first);
  }
  if (request.columns.empty()) return data;
  Record::Fields columns;
  for (const ColumnRequest& wanted : request.columns)
    columns.emplace_back(wanted.name, columnFor(wanted, *table, rows, unused));
  return recordOf(std::move(columns));
}

GraphFile givenGraph(const Value& data, const GraphRequest& request) {
  auto* record = data.as<Record>();
  if (!record) throw typeError("a file or a graph", data);
  GraphFile graph{.vertices = toInteger(record->at("vertices")),
                  .length = lengthsOf(record->at("length"), request.allowNegative),
                  .directed = toTruth(record->at("directed")),
                  .firstId = toInteger(record->at("first_id"))};
  graph.tail = endsOf(record->at("tail"), graph.vertices);
  graph.head = endsOf(record->at("head"), graph.vertices);
  if (graph.head.size() != graph.tail.size() || graph.length.shape[0] != std::ssize(graph.tail))
    throw Error(Fault::Shape, "a graph's 'tail', 'head' and 'length' must be equally long");
  if (const Value& names = record->at("names"); !names.isNull()) {
    for (const Value& name : itemsOf(names)) graph.names.push_back(toString(name));
  }
  if (const Value& source = record->at("source"); !source.isNull())
    graph.source = toInteger(source);
  if (const Value& sink = record->at("sink"); !sink.isNull()) graph.sink = toInteger(sink);
  orient(graph, request);
  return graph;
}

}  // namespace spk
