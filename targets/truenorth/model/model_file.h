// model.json, the model file of IBM's simulator NSCS.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <filesystem>

#include "runtime/support/error.h"
#include "targets/truenorth/model/model.h"

namespace spk::truenorth {

/// Checks every register against its range, and every destination against the cores there are.
Model readModel(const std::filesystem::path& path, Fault fault = Fault::Data);

void writeModel(const Model& model, llvm::raw_ostream& out);

}  // namespace spk::truenorth
