#include "compiler/eval/params.h"

#include <llvm/ADT/StringExtras.h>

#include "compiler/builtins/files.h"
#include "compiler/values/convert.h"
#include "compiler/values/indexing.h"
#include "compiler/values/printing.h"
#include "runtime/support/files.h"

namespace spk {
namespace {

using Type = ast::Param::Type;

Value pathValue(const std::filesystem::path& path) {
  auto string = make<String>(path);
  string->isPath = true;
  return string;
}

std::optional<Value> numberIn(llvm::StringRef text, Type type) {
  std::string digits = text.trim().str();
  std::erase(digits, '_');
  int64_t integer = 0;
  double real = 0;
  if (type == Type::Int && llvm::to_integer(digits, integer, 10) && integer != kNullInteger)
    return integer;
  if (digits.empty() || !llvm::to_float(digits, real) || !std::isfinite(real)) return std::nullopt;
  if (type == Type::Float) return real;
  if (real == std::floor(real) && std::abs(real) <= 0x1p53) return static_cast<int64_t>(real);
  return std::nullopt;
}

/// A lone number is an array of one, as it is a list of one.
Value arrayParam(const Value& data) {
  const Ref<Array> array = toNumbers(data);
  return array->axes() == 0 ? array->reshaped({1}) : array;
}

bool defaultsToRows(const ast::Param& param) {
  const auto* list = param.fallback ? std::get_if<ast::ListOf>(&param.fallback->node) : nullptr;
  return list && !list->items.empty() && std::holds_alternative<ast::ListOf>(list->items[0]->node);
}

/// A text file gives a vector as one row or one column.
Value dataFor(const ast::Param& param, const std::string& text) {
  Value data = dataFromText(text);
  const auto* table = data.as<Array>();
  const bool isVector = table && table->axes() == 2 && llvm::is_contained(table->shape, 1);
  const bool keepsShape = defaultsToRows(param) || hasExtension(text, ".npy");
  return isVector && !keepsShape ? table->reshaped({table->size()}) : data;
}

std::optional<Value> truthIn(llvm::StringRef text) {
  const std::string word = text.trim().lower();
  if (word == "true" || word == "yes" || word == "1") return true;
  if (word == "false" || word == "no" || word == "0") return false;
  return std::nullopt;
}

}  // namespace

Value dataFromText(const std::string& text) {
  std::error_code ignored;
  try {
    const Value items = parseJson("[" + text + "]", "the value");
    return lengthOf(items) == 1 ? itemsOf(items).front() : items;
  } catch (const Error&) {
    if (std::filesystem::exists(text, ignored)) return readData(text);
    throw Error(Fault::Value, "'{}' is neither a number, a list such as [5, 2, 9], nor a file",
                text);
  }
}

Value paramFromText(const ast::Param& param, const std::string& text) {
  switch (param.type) {
    case Type::String: return text;
    case Type::File: return pathValue(text);
    case Type::List: {
      const Value data = dataFor(param, text);
      return data.as<List>() || data.as<Array>() ? itemsOf(data) : std::vector{data};
    }
    case Type::Array: return arrayParam(dataFor(param, text));
    default: break;
  }
  if (auto value = param.type == Type::Bool ? truthIn(text) : numberIn(text, param.type))
    return *value;
  throw Error(Fault::Value, "the param '{}' is {}, but was given '{}'", param.binding.name,
              param.type == Type::Bool  ? "true or false"
              : param.type == Type::Int ? "an integer"
                                        : "a finite number",
              text);
}

Value paramFromDefault(const ast::Param& param, const Value& value,
                       const std::filesystem::path& folder) {
  if (value.isNull()) return value;
  switch (param.type) {
    case Type::Int: return toInteger(value);
    case Type::Float: return toReal(value);
    case Type::String: return toString(value);
    case Type::File: return pathValue(folder / toString(value));
    case Type::Bool:
      if (!value.boolean()) throw typeError("true or false", value);
      return value;
    case Type::List:
      if (!value.as<List>() && !value.as<Array>()) throw typeError("a list", value);
      return itemsOf(value);
    case Type::Array: return arrayParam(value);
  }
  return value;
}

Value paramFromHost(const ast::Param& param, const Value& value) {
  if (value.as<String>()) return paramFromText(param, toString(value));
  if (param.type == Type::String && value.isNumber()) return toText(value);
  if (param.type == Type::File && value.object()) return value;
  return paramFromDefault(param, value, {});
}

}  // namespace spk
