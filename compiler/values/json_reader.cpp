#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

#include "compiler/values/convert.h"
#include "compiler/values/printing.h"

namespace spk {
namespace {

/// Finished values wait on a stack until their array or object ends.
// NOLINTBEGIN(readability-identifier-naming): RapidJSON calls them so.
struct ValueBuilder {
  bool Null() { return push({}); }
  bool Bool(bool value) { return push(value); }
  bool Int(int value) { return push(value); }
  bool Uint(unsigned value) { return push(value); }
  bool Int64(int64_t value) { return value == kNullInteger ? Double(-0x1p63) : push(value); }
  bool Uint64(uint64_t value) {
    return value > INT64_MAX ? Double(static_cast<double>(value)) : push(value);
  }
  bool Double(double value) { return push(value); }
  bool RawNumber(const char* /*text*/, size_t /*size*/, bool /*copy*/) { return false; }
  bool String(const char* text, size_t size, bool /*copy*/) {
    return push(std::string(text, size));
  }
  bool Key(const char* text, size_t size, bool copy) { return String(text, size, copy); }
  bool StartObject() { return StartArray(); }
  bool StartArray() {
    checkNesting(++depth);
    return true;
  }
  bool EndArray(size_t count) { return push(pop(count)); }
  bool EndObject(size_t count) {
    const std::vector<Value> parts = pop(2 * count);
    auto record = make<Record>();
    record->fields.reserve(count);
    for (size_t i = 0; i < count; ++i) record->set(toString(parts[2 * i]), parts[2 * i + 1]);
    return push(record);
  }
  // NOLINTEND(readability-identifier-naming)

  bool push(Value value) {
    stack.push_back(std::move(value));
    return true;
  }
  std::vector<Value> pop(size_t count) {
    --depth;
    std::vector<Value> top(stack.end() - count, stack.end());
    stack.resize(stack.size() - count);
    return top;
  }

  std::vector<Value> stack;
  int depth = 0;
};

}  // namespace

Value parseJson(std::string_view text, const std::string& file) {
  ValueBuilder builder;
  rapidjson::MemoryStream stream(text.data(), text.size());
  const rapidjson::ParseResult result =
      rapidjson::Reader().Parse<rapidjson::kParseFullPrecisionFlag>(stream, builder);
  if (result.IsError()) {
    throw Error(Fault::Data, "this is not JSON: {}", rapidjson::GetParseError_En(result.Code()))
        .at(Location::in(file, text, result.Offset()));
  }
  return builder.stack.back();
}

}  // namespace spk
