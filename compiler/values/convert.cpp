#include "compiler/values/convert.h"
#include "runtime/support/parallel.h"

#include <llvm/Support/ConvertUTF.h>

#include <algorithm>

namespace spk {
namespace {

/// Null counts as an integer.
Dtype dtypeOfScalar(const Value& value) {
  return value.boolean() ? Dtype::Bool : value.real() ? Dtype::Float : Dtype::Int;
}

Ref<Array> fromScalars(llvm::ArrayRef<Value> scalars, Shape shape) {
  Dtype dtype = scalars.empty() ? Dtype::Int : Dtype::Bool;
  for (const Value& scalar : scalars) dtype = std::max(dtype, dtypeOfScalar(scalar));
  auto array = make<Array>(dtype, std::move(shape));
  for (int64_t i = 0; i < array->size(); ++i) {
    if (dtype == Dtype::Float) {
      array->store(i, scalars[i].isNull() ? Array::kNullReal : toReal(scalars[i]));
    } else {
      array->store(i, scalars[i].isNull() ? kNullInteger : toInteger(scalars[i]));
    }
  }
  return array;
}

Ref<Array> toArrayAt(const Value& value, int depth) {
  checkNesting(depth);
  if (auto* array = value.as<Array>()) return array;
  if (!value.object()) return fromScalars(value, {});
  const auto* list = value.as<List>();
  if (!list) {
    if (Ref<Array> neurons = value.object()->neurons()) return neurons;
    throw typeError("numbers or neurons", value);
  }
  Shape shape = {std::ssize(list->items)};
  if (std::ranges::none_of(list->items, &Value::object)) return fromScalars(list->items, shape);

  std::vector<Ref<Array>> rows;
  Shape rowShape;
  for (const Value& item : list->items) {
    const Ref<Array> row = toArrayAt(item, depth + 1);
    if (rows.empty()) rowShape = row->shape;
    if (row->shape != rowShape) {
      throw Error(Fault::Shape, "the items of this list have different shapes, {} and {}",
                  formatShape(rowShape), formatShape(row->shape));
    }
    rows.push_back(row->axes() == 0 ? row->reshaped({1}) : row);
  }
  Ref<Array> array = concatenate(rows, 0);
  shape.append(rowShape);
  checkedSize(shape);
  array->shape = shape;
  return array;
}

}  // namespace

int64_t toInteger(const Value& value) {
  if (const int64_t* integer = value.integer()) return *integer;
  if (const bool* boolean = value.boolean()) return *boolean;
  throw typeError("an integer", value);
}

double toReal(const Value& value) {
  if (const double* real = value.real()) return *real;
  if (!value.isNumber()) throw typeError("a number", value);
  return static_cast<double>(toInteger(value));
}

const std::string& toString(const Value& value) {
  if (const auto* string = value.as<String>()) return string->text;
  throw typeError("a string", value);
}

bool toTruth(const Value& value) {
  if (const bool* boolean = value.boolean()) return *boolean;
  if (!value.object()) return !value.isNull() && toReal(value) != 0;
  if (const auto* string = value.as<String>()) return !string->text.empty();
  if (const auto* list = value.as<List>()) return !list->items.empty();
  if (const auto* record = value.as<Record>()) return !record->fields.empty();
  const auto* array = value.as<Array>();
  if (!array || array->holdsNeurons()) throw typeError("true or false", value);
  if (array->size() == 1) return toTruth(array->at(0));
  throw Error(Fault::Shape, "an array of shape {} is neither true nor false",
              formatShape(array->shape))
      .help("use any(…) or all(…)");
}

Shape toShape(const Value& value) {
  if (!value.object()) return {toInteger(value)};
  const Ref<Array> extents = toIntegers(value);
  if (extents->axes() > 1) throw Error(Fault::Shape, "a shape is a flat list of integers");
  return {extents->words.begin(), extents->words.end()};
}

Ref<Array> toArray(const Value& value) { return toArrayAt(value, 0); }

Ref<Array> toNumbers(const Value& value) {
  if (value.object() && !value.as<Array>() && !value.as<List>()) throw typeError("numbers", value);
  Ref<Array> array = toArray(value);
  if (array->holdsNeurons()) throw typeError("numbers", array);
  return array;
}

Ref<Array> toIntegers(const Value& value) {
  const Ref<Array> array = toNumbers(value);
  const int64_t bad = findFirst(array->size(), [&, real = array->dtype == Dtype::Float](int64_t i) {
    return real ? array->real(i) != std::floor(array->real(i)) : array->words[i] == kNullInteger;
  });
  if (bad == array->size()) return array->converted(Dtype::Int);
  throw array->blame(array->isNull(bad)
                         ? typeError("an integer", {})
                         : Error(Fault::Type, "expected an integer, found {}", array->real(bad)),
                     bad);
}

Ref<Array> toNeurons(const Value& value) {
  if (Ref<Array> neurons = value.object() ? value.object()->neurons() : nullptr) return neurons;
  if (value.as<List>()) {
    Ref<Array> array = toArray(value);
    if (array->size() == 0) return make<Array>(Dtype::Neuron, array->shape);
    if (array->holdsNeurons()) return array;
  }
  throw typeError("neurons", value);
}

std::vector<std::string_view> charactersOf(std::string_view text) {
  std::vector<std::string_view> characters;
  while (!text.empty()) {
    characters.push_back(text.substr(0, llvm::getNumBytesForUTF8(text.front())));
    text.remove_prefix(characters.back().size());
  }
  return characters;
}

}  // namespace spk
