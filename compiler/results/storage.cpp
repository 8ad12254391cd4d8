#include "compiler/results/storage.h"

#include <llvm/Support/SaveAndRestore.h>

#include "compiler/eval/interpreter.h"
#include "compiler/results/packed_words.h"
#include "compiler/scaffold/deferred.h"
#include "runtime/network/stored_json.h"
#include "runtime/support/stack.h"

namespace spk {
namespace {

using nlohmann::json;

constexpr StoredJson kStored{"list of readouts", 1, "language"};
constexpr std::array<std::string_view, 4> kDtypeNames = {"bool", "int", "float", "neuron"};

/// Lists and records are written in place. Any other object goes into a table, once.
class Writer {
 public:
  json write(const Value& value) {
    checkStack();
    if (value.boolean()) return *value.boolean();
    if (value.integer()) return *value.integer();
    if (value.real()) return {{"float", std::bit_cast<int64_t>(*value.real())}};
    if (value.isNull()) return nullptr;
    if (value.as<String>()) return toString(value);
    if (const auto* list = value.as<List>()) return writeAll(list->items);
    if (const auto* record = value.as<Record>()) {
      json fields = json::array();
      for (const auto& [name, field] : record->fields)
        fields.push_back(json::array({name, write(field)}));
      return {{"record", std::move(fields)}};
    }
    const auto [entry, added] = numbers_.try_emplace(value.object(), objects.size());
    const size_t number = entry->second;
    if (added) {
      objects.emplace_back();
      json written = writeObject(value);
      objects[number] = std::move(written);
    }
    return {{"object", number}};
  }

  json objects = json::array();

 private:
  json writeAll(const std::vector<Value>& values) {
    json items = json::array();
    for (const Value& item : values) items.push_back(write(item));
    return items;
  }

  json writeObject(const Value& value) {
    if (const auto* array = value.as<Array>()) {
      return {{"array", kDtypeNames[static_cast<size_t>(array->dtype)]},
              {"shape", llvm::makeArrayRef(array->shape).vec()},
              {"words", packWords(array->words)}};
    }
    if (const auto* closure = value.as<Closure>()) return writeFunction(*closure);
    if (const auto* builtin = value.as<Builtin>()) return {{"builtin", builtin->name()}};
    if (const auto* inRuns = value.as<PerRun>()) return {{"runs", writeAll(inRuns->values)}};
    if (const auto* probed = deferredAs<Deferred::Probed>(value)) return {{"probe", probed->probe}};
    if (const auto* across = deferredAs<Deferred::Across>(value))
      return {{"across", write(across->inner)}};
    if (const auto* readout = deferredAs<Deferred::Computation>(value)) {
      return {{"readout", write(readout->function)}, {"arguments", write(readout->arguments)}};
    }
    return nullptr;  // A brick, say, which a readout can reach but never use.
  }

  json writeFunction(const Closure& closure) {
    const ast::Function& function = closure.function;
    json captures = json::object();
    for (const auto& [capture, cell] : llvm::zip(function.captures, closure.captures)) {
      captures[capture.outer.variable->name] = write(cell->value.value_or(Value()));
    }
    const Location where = function.span.location();
    return {{"function", function.storedText},
            {"file", where.file},
            {"line", where.line},
            {"captures", std::move(captures)}};
  }

  llvm::DenseMap<const Object*, size_t> numbers_;
};

class Reader {
 public:
  Reader(Interpreter& interpreter, const json& objects, size_t probes)
      : interpreter_(interpreter), objects_(objects), probes_(probes), read_(objects.size()) {}

  Value read(const json& in) {
    checkStack();
    if (in.is_null()) return {};
    if (in.is_boolean()) return in.get<bool>();
    if (in.is_number_integer())
      return in.get<int64_t>() == kNullInteger ? Value() : Value(in.get<int64_t>());
    if (in.is_string()) return in.get<std::string>();
    if (in.is_array()) return readAll(in);
    if (in.contains("float")) return std::bit_cast<double>(in["float"].get<int64_t>());
    if (in.contains("record")) {
      Record::Fields fields;
      for (const json& field : in["record"]) fields.emplace_back(field.at(0), read(field.at(1)));
      return recordOf(std::move(fields));
    }
    const size_t number = in.at("object");
    kStored.require(number < read_.size(), "object");
    std::optional<Value>& object = read_[number];
    if (object) return *object;
    const llvm::SaveAndRestore deeper(nested_, nested_ + 1);
    kStored.require(nested_ <= read_.size(), "ring of objects");
    return *(object = readObject(objects_.at(number), object));
  }

 private:
  std::vector<Value> readAll(const json& in) {
    std::vector<Value> items;
    for (const json& item : in) items.push_back(read(item));
    return items;
  }

  Value readObject(const json& in, std::optional<Value>& place) {
    if (in.is_null()) return {};
    if (in.contains("array")) return readArray(in);
    if (in.contains("function")) return readFunction(in, place);
    if (in.contains("across")) return make<Deferred>(Deferred::Across{read(in["across"])});
    if (in.contains("readout"))
      return make<Deferred>(Deferred::Computation{read(in["readout"]), read(in.at("arguments"))});
    if (in.contains("probe")) {
      kStored.require(in["probe"].get<size_t>() < probes_, "probe");
      return make<Deferred>(Deferred::Probed{in["probe"]});
    }
    if (in.contains("runs")) {
      auto inRuns = make<PerRun>();
      inRuns->values = readAll(in["runs"]);
      kStored.require(!inRuns->values.empty(), "runs");
      return inRuns;
    }
    const Ref<Builtin> builtin = interpreter_.builtinNamed(in.at("builtin").get<std::string>());
    kStored.require(builtin != nullptr, "built-in");
    return builtin;
  }

  static Value readArray(const json& in) {
    const auto* dtype = std::ranges::find(kDtypeNames, in["array"].get<std::string>());
    const std::vector<int64_t> extents = in.at("shape");
    const Shape shape(extents.begin(), extents.end());
    auto words = unpackWords(in.at("words").get_ref<const std::string&>(), checkedSize(shape));
    kStored.require(dtype != kDtypeNames.end() && words, "array");
    return make<Array>(static_cast<Dtype>(dtype - kDtypeNames.begin()), shape, std::move(*words));
  }

  Value readFunction(const json& in, std::optional<Value>& place) {
    const json& captures = in.at("captures");
    std::vector<std::string> names;
    for (const auto& capture : captures.items()) names.push_back(capture.key());
    Ref<Closure> closure = interpreter_.restoreFunction({in.at("file"), in.at("line")},
                                                        in["function"].get<std::string>(), names);
    place = closure;  // It may capture itself.
    const llvm::SaveAndRestore<size_t> afresh(nested_, 0);
    for (const ast::Capture& capture : closure->function.captures) {
      closure->captures.push_back(make<Cell>(read(captures.at(capture.outer.variable->name))));
      closure->rings.push_back(closure->captures.back());
    }
    return closure;
  }

  Interpreter& interpreter_;
  const json& objects_;
  size_t probes_;
  std::vector<std::optional<Value>> read_;
  /// Objects being read since the last function, which alone can close a ring.
  size_t nested_ = 0;
};

}  // namespace

std::string storeOutputs(const Value& outputs) {
  Writer writer;
  json root = writer.write(outputs);
  return kStored.write({{"outputs", std::move(root)}, {"objects", std::move(writer.objects)}});
}

Value restoreOutputs(Interpreter& interpreter, const Manifest& manifest) {
  return kStored.read(manifest.readouts, [&](const json& in) {
    Value outputs =
        Reader(interpreter, in.at("objects"), manifest.probes.size()).read(in.at("outputs"));
    kStored.require(outputs.as<Record>() != nullptr, "outputs");
    return outputs;
  });
}

}  // namespace spk
