// Built-ins that read files. docs/files.md has the formats.
#include "compiler/builtins/files.h"

#include "compiler/builtins/builtin.h"
#include "compiler/builtins/given_data.h"
#include "compiler/eval/interpreter.h"
#include "compiler/readers/array_file.h"
#include "compiler/readers/graph_file.h"
#include "compiler/readers/table.h"
#include "compiler/readers/text_file.h"
#include "compiler/readers/words.h"
#include "compiler/values/indexing.h"
#include "compiler/values/printing.h"
#include "runtime/support/files.h"

namespace spk {
namespace {

using Call = const BuiltinCall&;

Value valueOf(Buffer<int64_t> integers) {
  return make<Array>(Dtype::Int, Shape{std::ssize(integers)}, std::move(integers));
}
Value valueOf(const Buffer<double>& reals) { return arrayOf(reals); }
Value valueOf(const std::vector<std::string>& strings) {
  return std::vector<Value>(strings.begin(), strings.end());
}
Value valueOf(std::optional<int64_t> integer) { return integer ? Value(*integer) : Value(); }

template <typename... Kinds>
Value valueOf(std::variant<Kinds...> values) {
  return std::visit([](auto& held) { return valueOf(std::move(held)); }, values);
}

Value valueOf(Numbers numbers) {
  const Ref<Array> array = toArray(valueOf(std::move(numbers.values)));
  array->shape = numbers.shape;
  return unwrap(array);
}

std::filesystem::path pathOf(Call call) { return call.interpreter.pathOf(call[0]); }
/// Whether the data stands in place of a path.
bool isGiven(Call call) {
  return call[0].as<Array>() || call[0].as<List>() || call[0].as<Record>();
}

/// `columns` is a list of names, or a record that gives each its default, or null for none.
TableRequest requestFrom(const Value& columns) {
  TableRequest request;
  if (const auto* record = columns.as<Record>()) {
    for (const auto& [name, fallback] : record->fields) {
      request.columns.push_back(
          {name, fallback.isNull() ? std::nullopt : std::optional(toReal(fallback))});
    }
  } else if (!columns.isNull()) {
    for (const Value& name : itemsOf(columns))
      request.columns.push_back({toString(name), {}, false});
  }
  return request;
}

Value table(Call call) {
  if (isGiven(call)) return givenTable(call[0], requestFrom(call[1]));
  Table read = readTable(pathOf(call), requestFrom(call[1]));
  Record::Fields fields;
  for (Column& column : read.columns) {
    const Value values = valueOf(std::move(column.values));
    if (auto* array = values.as<Array>()) {
      array->readFrom = [locate = read.locate, index = fields.size()](size_t row) {
        return locate(row, index);
      };
    }
    fields.emplace_back(column.name, values);
  }
  return recordOf(std::move(fields));
}

Value numbers(Call call) {
  return isGiven(call) ? Value(toNumbers(call[0])) : readData(pathOf(call));
}

Value graph(Call call) {
  GraphRequest request{.allowNegative = toTruth(call[1])};
  if (call.has(2)) request.directed = toTruth(call[2]);
  GraphFile file = isGiven(call) ? givenGraph(call[0], request) : readGraph(pathOf(call), request);
  return recordOf({{"vertices", file.vertices},
                   {"tail", valueOf(std::move(file.tail))},
                   {"head", valueOf(std::move(file.head))},
                   {"length", valueOf(std::move(file.length))},
                   {"directed", file.directed},
                   {"first_id", file.firstId},
                   {"names", file.names.empty() ? Value() : valueOf(file.names)},
                   {"source", valueOf(file.source)},
                   {"sink", valueOf(file.sink)}});
}

Value rows(Call call) {
  std::vector<Value> result;
  for (const Row& row : readRows(pathOf(call))) {
    std::vector<Value> cells;
    cells.reserve(row.cells.size());
    for (const auto& cell : row.cells)
      cells.push_back(std::visit([](auto& held) { return Value(held); }, cell));
    result.push_back(
        recordOf({{"line", row.line}, {"text", row.text}, {"cells", std::move(cells)}}));
  }
  return result;
}

Value jsonIn(const std::filesystem::path& path) {
  const TextFile file(path);
  return parseJson(file.text(), file.name());
}

/// Stops with an error that points into a data file, for readers that are written in .spk.
Value refuse(Call call) {
  const TextFile file(pathOf(call));
  Location where{file.name(), static_cast<int>(call.integerOr(2, 0))};
  llvm::StringRef rest = file.text();
  for (int line = 1; line < where.line && !rest.empty(); ++line) rest = rest.split('\n').second;
  if (where.line > 0) where.text = file.locate(rest.take_front(1)).text;
  throw Error(Fault::Data, "{}", toString(call[1])).at(where);
}

constexpr BuiltinDefinition kDefinitions[] = {
    {"read_table(path, columns?)", table, Effect::Host},
    {"read_array(path)", numbers, Effect::Host},
    {"read_graph(path, allow_negative?, directed?)", graph, Effect::Host},
    {"read_rows(path)", rows, Effect::Host},
    {"read_json(path)", [](Call call) { return isGiven(call) ? call[0] : jsonIn(pathOf(call)); },
     Effect::Host},
    {"read_text(path)",
     [](Call call) -> Value { return std::string(TextFile(pathOf(call)).text()); }, Effect::Host},
    {"refuse_file(path, message, line?)", refuse, Effect::Host},
};

}  // namespace

Value readData(const std::filesystem::path& path) {
  return hasExtension(path, ".json") ? jsonIn(path) : valueOf(readArray(path));
}

BuiltinDefinitions fileBuiltins() { return kDefinitions; }

}  // namespace spk
