// Between Python's objects and a program's values. Everything here needs the GIL.
#pragma once

#include <pybind11/pybind11.h>

#include "compiler/values/array.h"

namespace spk::python {

namespace py = pybind11;

/// Makes values whose arrays lie in NumPy's own memory. When it ends, an array that something still
/// holds gets a copy, so no later change in Python can reach a program.
class Loans {
 public:
  Loans() = default;
  Loans(const Loans&) = delete;
  ~Loans();

  Value valueOf(py::handle object, int depth = 0);
  Record::Fields fieldsOf(const py::dict& fields, int depth = 0);

 private:
  /// Null unless the elements can be used as they lie.
  Ref<Array> arrayIn(py::handle ndarray);

  std::vector<std::pair<Ref<Array>, py::buffer_info>> lent_;
};

/// NumPy takes over the memory of each large array that nothing else holds.
py::object objectOf(Value value);
py::object objectOf(Buffer<int64_t> integers);

/// A path, which need not be UTF-8, or a message that may quote one.
py::str textOf(std::string_view bytes);

/// Declares the type that owns such memory.
void bindMemory(py::module_& module);

}  // namespace spk::python
