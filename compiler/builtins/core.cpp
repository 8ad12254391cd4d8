// Built-ins for sequences, records and text.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

#include <algorithm>

#include "compiler/builtins/builtin.h"
#include "compiler/eval/interpreter.h"
#include "compiler/values/indexing.h"
#include "compiler/values/operators.h"
#include "compiler/values/printing.h"

namespace spk {
namespace {

using Call = const BuiltinCall&;

std::string plainText(const Value& value) {
  return value.as<String>() ? toString(value) : toText(value);
}

Value length(Call call) {
  const auto* signal = call[0].as<Signal>();
  if (!signal) return lengthOf(call[0]);
  if (signal->type.shape.empty()) throw Error(Fault::Shape, "a signal of one value has no length");
  return signal->type.shape.front();
}

Value toNumber(const Value& value, Dtype dtype) {
  const auto* text = value.as<String>();
  if (dtype == Dtype::Int ? value.integer() != nullptr : dtype == Dtype::Float && value.real())
    return value;
  if (!text) return unwrap(toNumbers(value)->converted(dtype));
  if (dtype == Dtype::Bool) return toTruth(value);
  const llvm::StringRef digits = llvm::StringRef(text->text).trim();
  int64_t integer = 0;
  double real = 0;
  if (dtype == Dtype::Int && llvm::to_integer(digits, integer, 10) && integer != kNullInteger)
    return integer;
  if (dtype == Dtype::Float && !digits.empty() && llvm::to_float(digits, real) && !std::isnan(real))
    return real;
  throw Error(Fault::Value, "{} is not {}", toText(value),
              dtype == Dtype::Int ? "an integer" : "a number");
}

Value print(Call call) {
  std::vector<std::string> parts;
  for (const Value& value : call.arguments) parts.push_back(plainText(value));
  call.interpreter.console().print(llvm::join(parts, " "));
  return {};
}

Value formatted(Call call) {
  if (call.arguments.empty()) throw Error(Fault::Type, "'format' needs a pattern");
  llvm::SmallVector<llvm::StringRef> pieces;
  llvm::StringRef(toString(call[0])).split(pieces, "{}");
  if (pieces.size() != call.arguments.size()) {
    throw Error(Fault::Value, "the pattern has {} places for {} values", pieces.size() - 1,
                call.arguments.size() - 1)
        .help("a place is {}, with nothing inside; round(x, digits) shortens a float");
  }
  std::string text = pieces.front().str();
  for (size_t i = 1; i < pieces.size(); ++i) text += plainText(call[i]) + pieces[i].str();
  return text;
}

Value zipped(llvm::ArrayRef<std::vector<Value>> sequences) {
  std::vector<Value> rows;
  for (size_t i = 0; !sequences.empty(); ++i) {
    std::vector<Value> row;
    for (const std::vector<Value>& items : sequences) {
      if (i == items.size()) return rows;
      row.push_back(items[i]);
    }
    rows.emplace_back(std::move(row));
  }
  return rows;
}

Value zip(Call call) {
  std::vector<std::vector<Value>> sequences;
  for (const Value& sequence : call.arguments)
    sequences.push_back(call.interpreter.itemsOf(sequence));
  return zipped(sequences);
}

Value enumerate(Call call) {
  const std::vector<Value> items = call.interpreter.itemsOf(call[0]);
  return zipped({itemsOf(countingArray({std::ssize(items)})), items});
}

Value reversed(Call call) {
  std::vector<Value> items = call.interpreter.itemsOf(call[0]);
  std::ranges::reverse(items);
  return items;
}

Value sorted(Call call) {
  std::vector<std::pair<Value, Value>> keyed;
  for (const Value& item : itemsOf(call[0])) {
    keyed.emplace_back(call.has(1) ? call.interpreter.call(call[1], {item}) : item, item);
  }
  std::ranges::stable_sort(keyed, before, &std::pair<Value, Value>::first);
  std::vector<Value> items;
  items.reserve(keyed.size());
  for (auto& entry : keyed) items.push_back(std::move(entry.second));
  return items;
}

Value placeOfItem(Call call) {
  const std::optional<int64_t> place = indexOf(call[0], call[1]);
  return place ? Value(*place) : Value();
}

Value keys(Call call) {
  if (!call[0].as<Record>()) throw typeError("a record", call[0]);
  return itemsOf(call[0]);
}

Value record(Call call) {
  auto result = make<Record>();
  for (const Value& entry : itemsOf(call[0])) {
    const std::vector<Value> pair = itemsOf(entry);
    if (pair.size() != 2) throw Error(Fault::Shape, "a record is made of [name, value] pairs");
    result->set(toString(pair[0]), pair[1]);
  }
  return result;
}

Value join(Call call) {
  std::vector<std::string> parts;
  for (const Value& item : itemsOf(call[1])) parts.push_back(plainText(item));
  return llvm::join(parts, toString(call[0]));
}

Value split(Call call) {
  llvm::SmallVector<llvm::StringRef> pieces;
  if (!call.has(1)) {
    llvm::SplitString(toString(call[0]), pieces);
  } else if (toString(call[1]).empty()) {
    throw Error(Fault::Value, "the separator is empty");
  } else {
    llvm::StringRef(toString(call[0])).split(pieces, toString(call[1]));
  }
  std::vector<Value> items;
  for (const llvm::StringRef piece : pieces) items.emplace_back(piece.str());
  return items;
}

Value codePoints(Call call) {
  std::wstring points;
  if (!llvm::ConvertUTF8toWide(toString(call[0]), points))
    throw Error(Fault::Value, "this text is not UTF-8");
  return arrayOf(std::vector<int64_t>(points.begin(), points.end()));
}

Value parameters(Call call) {
  std::vector<Value> names;
  if (const auto* builtin = call[0].as<Builtin>()) {
    for (const auto& parameter : builtin->parameters())
      names.emplace_back(std::string(parameter.name));
    return names;
  }
  const auto* brick = call[0].as<Brick>();
  const Closure* closure = brick ? brick->bodies.front().get() : call[0].as<Closure>();
  if (!closure) throw typeError("a function", call[0]);
  for (const auto& parameter : closure->function.parameters)
    names.emplace_back(parameter.binding.name);
  return names;
}

constexpr BuiltinDefinition kDefinitions[] = {
    {"parameters(function)", parameters},
    {"call(function, arguments)",
     [](Call call) { return call.interpreter.call(call[0], {itemsOf(call[1])}); }},
    {"len(sequence)", length},
    {"type(value)", [](Call call) -> Value { return std::string(typeNameOf(call[0])); }},
    {"int(value)", [](Call call) { return toNumber(call[0], Dtype::Int); }},
    {"float(value)", [](Call call) { return toNumber(call[0], Dtype::Float); }},
    {"bool(value)", [](Call call) { return toNumber(call[0], Dtype::Bool); }},
    {"str(value)", [](Call call) -> Value { return plainText(call[0]); }},
    {"list(sequence)", [](Call call) -> Value { return call.interpreter.itemsOf(call[0]); }},
    {"print(...)", print, Effect::Host},
    {"format(...)", formatted},
    {"zip(...)", zip},
    {"enumerate(sequence)", enumerate},
    {"reversed(sequence)", reversed},
    {"sorted(sequence, key?)", sorted},
    {"index_of(sequence, item)", placeOfItem},
    {"keys(record)", keys},
    {"record(pairs)", record},
    {"join(separator, items)", join},
    {"split(text, separator?)", split},
    {"strip(text)",
     [](Call call) -> Value { return llvm::StringRef(toString(call[0])).trim().str(); }},
    {"lower(text)", [](Call call) -> Value { return llvm::StringRef(toString(call[0])).lower(); }},
    {"upper(text)", [](Call call) -> Value { return llvm::StringRef(toString(call[0])).upper(); }},
    {"code_points(text)", codePoints},
};

}  // namespace

BuiltinDefinitions coreBuiltins() { return kDefinitions; }

}  // namespace spk
