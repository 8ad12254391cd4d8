// Arrays cross by the buffer protocol, so one build serves every version of NumPy.
#include "tools/python/values.h"

#include <algorithm>

#include "runtime/support/borrowed.h"

namespace spk::python {
namespace {

/// Below this, a copy takes less time than handing the memory over.
constexpr int64_t kFewWords = 512;

struct Memory {
  Buffer<int64_t> words;
};

struct NumPy {
  py::module_ module = py::module_::import("numpy");
  py::object ndarray = module.attr("ndarray");
  py::object integer = module.attr("dtype")("int64");
  py::object real = module.attr("dtype")("float64");
};

/// Importing may let go of the GIL, so a guarded static could deadlock. It is never freed, as that
/// would come after Python's own end.
const NumPy& numpy() {
  static const NumPy* loaded = nullptr;
  if (!loaded) loaded = new NumPy;
  return *loaded;
}

py::object helper(const char* name) { return py::module_::import("spk._data").attr(name); }

int64_t integerIn(py::handle object) {
  int overflow = 0;
  const int64_t integer = PyLong_AsLongLongAndOverflow(object.ptr(), &overflow);
  if (overflow == 0 && integer != kNullInteger) return integer;
  throw Error(Fault::Value, "{} does not fit in a 64-bit integer", std::string(py::repr(object)));
}

py::object ndarrayOf(Array& array, bool owned) {
  py::tuple shape(array.axes());
  for (int64_t axis = 0; axis < array.axes(); ++axis) shape[axis] = array.shape[axis];
  const py::object& dtype = array.dtype == Dtype::Float ? numpy().real : numpy().integer;
  const bool hasNull = array.dtype != Dtype::Float && llvm::is_contained(array.words, kNullInteger);
  py::object result;
  if (owned && array.size() > kFewWords) {
    result = numpy().ndarray(shape, dtype, Memory{std::move(array.words)});
  } else {
    result = numpy().ndarray(shape, dtype);
    Py_buffer view;
    if (PyObject_GetBuffer(result.ptr(), &view, PyBUF_WRITABLE) != 0) throw py::error_already_set();
    std::ranges::copy(array.words, static_cast<int64_t*>(view.buf));
    PyBuffer_Release(&view);
  }
  if (hasNull) result = helper("masked")(result);
  return array.dtype == Dtype::Bool ? result.attr("astype")("bool") : result;
}

/// `owned` says that nothing else holds any list or record around the value.
py::object objectAt(const Value& value, bool owned, int depth) {
  checkNesting(depth);
  if (value.isNull()) return py::none();
  if (value.boolean()) return py::bool_(*value.boolean());
  if (value.integer()) return py::int_(*value.integer());
  if (value.real()) return py::float_(*value.real());
  if (const auto* string = value.as<String>()) return textOf(string->text);
  owned &= !value.object()->shared();
  if (auto* array = value.as<Array>(); array && !array->holdsNeurons())
    return ndarrayOf(*array, owned);
  if (const auto* list = value.as<List>()) {
    py::list items(list->items.size());
    for (size_t i = 0; i < list->items.size(); ++i)
      items[i] = objectAt(list->items[i], owned, depth + 1);
    return items;
  }
  const auto* record = value.as<Record>();
  if (!record) throw typeError("data", value);
  py::dict fields;
  for (const auto& [name, field] : record->fields)
    fields[textOf(name)] = objectAt(field, owned, depth + 1);
  return fields;
}

}  // namespace

Loans::~Loans() {
  for (const auto& [array, view] : lent_) {
    Buffer<int64_t> own = array->shared() ? array->words : Buffer<int64_t>();
    giveBack(array->words);
    array->words = std::move(own);
  }
}

Ref<Array> Loans::arrayIn(py::handle ndarray) {
  if (!py::type::of(ndarray).is(numpy().ndarray)) return nullptr;
  auto view = std::make_unique<Py_buffer>();
  if (PyObject_GetBuffer(ndarray.ptr(), view.get(), PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) != 0) {
    PyErr_Clear();
    return nullptr;
  }
  py::buffer_info info(view.release());
  const Shape shape(info.shape.begin(), info.shape.end());
  if (shape.empty()) return nullptr;
  if (info.format == "?") {
    auto truths = make<Array>(Dtype::Bool, shape);
    const auto* bytes = static_cast<const uint8_t*>(info.ptr);
    for (int64_t i = 0; i < truths->size(); ++i) truths->words[i] = bytes[i] != 0;
    return truths;
  }
  // NumPy gives an unaligned or byte-swapped array a longer format.
  if (info.format != "d" && info.format != "l" && info.format != "q") return nullptr;
  const std::span words(static_cast<int64_t*>(info.ptr), checkedSize(shape));
  auto array =
      make<Array>(info.format == "d" ? Dtype::Float : Dtype::Int, shape, Buffer<int64_t>());
  lent_.emplace_back(array, std::move(info));
  array->words = borrow(words);
  return array;
}

Value Loans::valueOf(py::handle object, int depth) {
  checkNesting(depth);
  if (object.is_none()) return {};
  if (PyBool_Check(object.ptr())) return object.ptr() == Py_True;
  if (PyLong_Check(object.ptr())) return integerIn(object);
  if (PyFloat_Check(object.ptr())) {
    const double real = PyFloat_AS_DOUBLE(object.ptr());
    return std::isnan(real) ? Value() : Value(real);
  }
  if (PyUnicode_Check(object.ptr())) {
    const auto bytes = py::reinterpret_steal<py::bytes>(
        PyUnicode_AsEncodedString(object.ptr(), "utf-8", "surrogateescape"));
    if (!bytes) throw py::error_already_set();
    return std::string(bytes);
  }
  if (PyList_Check(object.ptr()) || PyTuple_Check(object.ptr())) {
    std::vector<Value> items;
    items.reserve(py::len(object));
    for (const py::handle item : object) items.push_back(valueOf(item, depth + 1));
    return items;
  }
  if (PyDict_Check(object.ptr())) return recordOf(fieldsOf(object.cast<py::dict>(), depth));
  if (const Ref<Array> array = arrayIn(object)) return array;
  return valueOf(helper("plain")(object), depth + 1);
}

Record::Fields Loans::fieldsOf(const py::dict& fields, int depth) {
  Record::Fields result;
  for (const auto& [name, field] : fields)
    result.emplace_back(py::str(name), valueOf(field, depth + 1));
  return result;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): it must be the only reference.
py::object objectOf(Value value) { return objectAt(value, true, 0); }

py::object objectOf(Buffer<int64_t> integers) {
  const Shape shape = {std::ssize(integers)};
  return objectOf(make<Array>(Dtype::Int, shape, std::move(integers)));
}

py::str textOf(std::string_view bytes) {
  PyObject* text = PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "surrogateescape");
  if (!text) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(text);
}

void bindMemory(py::module_& module) {
  py::class_<Memory>(module, "Memory", py::buffer_protocol()).def_buffer([](Memory& memory) {
    return py::buffer_info(memory.words.data(), std::ssize(memory.words));
  });
}

}  // namespace spk::python
