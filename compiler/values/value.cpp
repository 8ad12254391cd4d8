#include "compiler/values/value.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "compiler/values/array.h"
#include "runtime/support/limits.h"

namespace spk {
namespace {

Value mapLeavesAt(const Value& value, llvm::function_ref<Value(const Value&)> replace, int depth) {
  checkNesting(depth);
  if (const auto* list = value.as<List>()) {
    std::vector<Value> items = list->items;
    for (Value& item : items) item = mapLeavesAt(item, replace, depth + 1);
    return items;
  }
  if (const auto* record = value.as<Record>()) {
    Record::Fields fields = record->fields;
    for (auto& [name, field] : fields) field = mapLeavesAt(field, replace, depth + 1);
    return recordOf(std::move(fields));
  }
  return replace(value);
}

void forEachLeafAt(const Value& value, llvm::function_ref<void(const Value&)> visit, int depth) {
  checkNesting(depth);
  if (const auto* list = value.as<List>()) {
    for (const Value& item : list->items) forEachLeafAt(item, visit, depth + 1);
  } else if (const auto* record = value.as<Record>()) {
    for (const auto& [name, field] : record->fields) forEachLeafAt(field, visit, depth + 1);
  } else {
    visit(value);
  }
}

std::string adviceFor(const Value& found) {
  if (!found.object()) return "";
  switch (found.object()->kind()) {
    case Object::Kind::Signal:
      return "a signal has no value until the network runs: use a brick, such as those of "
             "std.arith, or 'readout'";
    case Object::Kind::Deferred: return "it is known only after the run: put 'readout' in front";
    case Object::Kind::PerRun: return "only inputs and 'initial' may depend on run_index";
    default: return "";
  }
}

}  // namespace

Ref<Array> Object::neurons() { return nullptr; }

// A long chain of objects, each holding the next, would overflow the stack if freed by recursion.
void Object::destroy() const {
  thread_local int depth = 0;
  thread_local std::vector<const Object*> postponed;
  if (depth > kMaxNesting) return postponed.push_back(this);
  ++depth;
  delete this;
  while (depth == 1 && !postponed.empty()) {
    const Object* next = postponed.back();
    postponed.pop_back();
    delete next;
  }
  --depth;
}

Value::Value(std::string text) : Value(make<String>(std::move(text))) {}
Value::Value(std::vector<Value> items) : Value(make<List>(std::move(items))) {}

String::String(std::string text) : text(std::move(text)), isAscii(llvm::isASCII(this->text)) {}

Value* Record::find(std::string_view name) {
  constexpr size_t kMostSearched = 16;
  if (fields.size() <= kMostSearched) {
    const auto field = std::ranges::find(fields, name, &Fields::value_type::first);
    return field == fields.end() ? nullptr : &field->second;
  }
  for (; indexed_ < fields.size(); ++indexed_)
    positions_.try_emplace(fields[indexed_].first, indexed_);
  const auto position = positions_.find(name);
  return position == positions_.end() ? nullptr : &fields[position->second].second;
}

Value& Record::at(std::string_view name) {
  if (Value* value = find(name)) return *value;
  std::vector<std::string> names;
  for (const auto& field : fields) names.push_back(field.first);
  throw Error(Fault::Name, "there is no '{}' here", name).help(suggestName(name, names));
}

void Record::set(std::string_view name, Value value) {
  Value* field = find(name);
  (field ? *field : fields.emplace_back(name, Value()).second) = std::move(value);
}

Value forEachRun(llvm::ArrayRef<Value> operands,
                 llvm::function_ref<Value(llvm::ArrayRef<Value>)> operation) {
  const auto* varying = std::ranges::find_if(operands, &Value::as<PerRun>);
  if (varying == operands.end()) return operation(operands);
  auto result = make<PerRun>();
  std::vector<Value> inRun = operands.vec();
  for (size_t run = 0; run < varying->as<PerRun>()->values.size(); ++run) {
    for (size_t i = 0; i < operands.size(); ++i) {
      const auto* operand = operands[i].as<PerRun>();
      if (!operand) continue;
      if (run >= operand->values.size()) throw Error(Fault::Shape, "the numbers of runs differ");
      inRun[i] = operand->values[run];
    }
    result->values.push_back(operation(inRun));
  }
  return result;
}

Value mapLeaves(const Value& value, llvm::function_ref<Value(const Value&)> replace) {
  return mapLeavesAt(value, replace, 0);
}

void forEachLeaf(const Value& value, llvm::function_ref<void(const Value&)> visit) {
  forEachLeafAt(value, visit, 0);
}

std::string_view typeNameOf(const Value& value) {
  if (value.isNull()) return "null";
  if (value.isNumber()) return value.boolean() ? "bool" : value.integer() ? "int" : "float";
  switch (value.object()->kind()) {
    case Object::Kind::String: return "string";
    case Object::Kind::List: return "list";
    case Object::Kind::Record: return "record";
    case Object::Kind::Array: return value.as<Array>()->holdsNeurons() ? "neurons" : "array";
    case Object::Kind::PerRun: return "value for each run";
    case Object::Kind::Brick: return "brick";
    case Object::Kind::Handle: return "loaded network";
    case Object::Kind::Signal: return "signal";
    case Object::Kind::Moment: return "moment";
    case Object::Kind::Stimulus: return "stimulus";
    case Object::Kind::Subtraction: return "subtractive reset";
    case Object::Kind::Tunable: return "tunable";
    case Object::Kind::Rule: return "learning rule";
    case Object::Kind::Deferred: return "deferred value";
    default: return "function";
  }
}

Error typeError(std::string_view wanted, const Value& found) {
  const std::string_view type = typeNameOf(found);
  const char* article = type.starts_with('n')              ? ""
                        : type == "int" || type == "array" ? "an "
                                                           : "a ";
  return Error(Fault::Type, "expected {}, found {}{}", wanted, article, type)
      .help(adviceFor(found));
}

void checkNesting(int depth) {
  if (depth > kMaxNesting) throw Error(Fault::Limit, "values nest more than {} deep", kMaxNesting);
}

}  // namespace spk
