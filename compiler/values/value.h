// The values of a .spk program. They never change while shared, so a copy is a count of references.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/IntrusiveRefCntPtr.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringMap.h>

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "runtime/support/error.h"

namespace spk {

template <typename T>
using Ref = llvm::IntrusiveRefCntPtr<T>;

template <typename T, typename... Args>
Ref<T> make(Args&&... args) {
  return Ref<T>(new T(std::forward<Args>(args)...));
}

class Array;

class Object {
 public:
  enum class Kind : uint8_t {
    String,
    List,
    Record,
    Array,
    PerRun,
    Cell,
    Closure,
    Brick,
    Builtin,
    Handle,
    Signal,
    Moment,
    Stimulus,
    Subtraction,
    Tunable,
    Rule,
    Deferred,
  };

  explicit Object(Kind kind) : kind_(kind) {}
  Object(const Object& other) : kind_(other.kind_) {}
  virtual ~Object() = default;

  Kind kind() const { return kind_; }
  bool shared() const { return references_ > 1; }
  /// The neurons that it stands for in `connect`, if any.
  virtual Ref<Array> neurons();

  // NOLINTBEGIN(readability-identifier-naming): IntrusiveRefCntPtr calls them so.
  void Retain() const { ++references_; }
  void Release() const {
    if (--references_ == 0) destroy();
  }
  // NOLINTEND(readability-identifier-naming)

 private:
  void destroy() const;

  mutable uint32_t references_ = 0;
  Kind kind_;
};

template <Object::Kind TheKind>
struct ObjectOf : Object {
  static constexpr Kind kKind = TheKind;
  ObjectOf() : Object(TheKind) {}
};

class Value {
 public:
  /// null
  Value() = default;
  Value(std::same_as<bool> auto value) : data_(value) {}
  Value(double value) : data_(value) {}
  template <std::integral T>
  requires(!std::same_as<T, bool>) Value(T value) : data_(static_cast<int64_t>(value)) {}
  Value(std::string text);
  Value(std::vector<Value> items);
  template <typename T>
  Value(Ref<T> object) : data_(Ref<Object>(std::move(object))) {}

  bool isNull() const { return data_.index() == 0; }
  const bool* boolean() const { return std::get_if<bool>(&data_); }
  const int64_t* integer() const { return std::get_if<int64_t>(&data_); }
  const double* real() const { return std::get_if<double>(&data_); }
  bool isNumber() const { return boolean() || integer() || real(); }
  Object* object() const {
    const auto* object = std::get_if<Ref<Object>>(&data_);
    return object ? object->get() : nullptr;
  }
  template <typename T>
  T* as() const {
    Object* held = object();
    return held && held->kind() == T::kKind ? static_cast<T*>(held) : nullptr;
  }
  /// The object of type T, copied first if anything else holds it.
  template <typename T>
  T& own() {
    if (object()->shared()) *this = make<T>(*as<T>());
    return *as<T>();
  }

 private:
  std::variant<std::monostate, bool, int64_t, double, Ref<Object>> data_;
};

struct String : ObjectOf<Object::Kind::String> {
  explicit String(std::string text);
  std::string text;
  bool isAscii;         ///< Then its characters are its bytes.
  bool isPath = false;  ///< A `file` param: it is relative to the working folder already.
};

struct List : ObjectOf<Object::Kind::List> {
  explicit List(std::vector<Value> items) : items(std::move(items)) {}
  std::vector<Value> items;
};

struct Record : ObjectOf<Object::Kind::Record> {
  using Fields = std::vector<std::pair<std::string, Value>>;
  explicit Record(Fields fields = {}) : fields(std::move(fields)) {}

  Value* find(std::string_view name);
  /// Throws an Error with a suggestion.
  Value& at(std::string_view name);
  void set(std::string_view name, Value value);

  Fields fields;  ///< Once `find` has been called, they may be added to but not renamed.

 private:
  /// Of the first `indexed_` fields. Only a large record has any.
  llvm::StringMap<size_t> positions_;
  size_t indexed_ = 0;
};

inline Value recordOf(Record::Fields fields) { return make<Record>(std::move(fields)); }

/// Something that depends on `run_index`: its value in each run.
struct PerRun : ObjectOf<Object::Kind::PerRun> {
  std::vector<Value> values;
};

/// Applies `operation` once or, if an operand depends on the run, once for each run.
Value forEachRun(llvm::ArrayRef<Value> operands,
                 llvm::function_ref<Value(llvm::ArrayRef<Value>)> operation);

/// The same lists and records, with `replace` applied to everything else in them.
Value mapLeaves(const Value& value, llvm::function_ref<Value(const Value&)> replace);
/// Visits what `mapLeaves` would replace.
void forEachLeaf(const Value& value, llvm::function_ref<void(const Value&)> visit);

/// "int", "list", "neurons"…
std::string_view typeNameOf(const Value& value);
/// "expected `wanted`, found a list", with the way out where one is known.
Error typeError(std::string_view wanted, const Value& found);

/// Guards recursion over nested values.
void checkNesting(int depth);

}  // namespace spk
