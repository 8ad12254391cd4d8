// spk._core. The package around it, in spk/, is what users call.
#include "runtime/support/error.h"
#include "targets/registry.h"
#include "tools/python/caller.h"

namespace spk::python {
namespace {

void raise(const Error& error) {
  const Location& where = error.where();
  const py::object type = py::module_::import("spk._errors").attr("Error");
  const py::object exception =
      type(textOf(llvm::StringRef(error.render()).rtrim()), codeOf(error.fault()),
           textOf(error.what()), textOf(where.file), where.line, where.column);
  PyErr_SetObject(type.ptr(), exception.ptr());
}

void translate(std::exception_ptr failure) {
  try {
    std::rethrow_exception(std::move(failure));
  } catch (const Error& error) {
    raise(error);
  } catch (const std::filesystem::filesystem_error& problem) {
    raise(Error(Fault::File, "{}", problem.code().message()).at({problem.path1()}));
  }
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  py::register_local_exception_translator(translate);

  py::list targets;
  for (const Target* target : allTargets()) targets.append(target->name());
  module.attr("targets") = py::tuple(targets);
  module.attr("version") = SPK_VERSION;
  bindMemory(module);
  bindPrograms(module);
  bindStepper(module);
}

}  // namespace spk::python
