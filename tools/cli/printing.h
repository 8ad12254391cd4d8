// What the programs print when they succeed.
#pragma once

#include "tools/common/job.h"

namespace spk {

void printJson(const RunResult& result, double buildSeconds, llvm::raw_ostream& out);
/// On a terminal, long sequences show only their ends.
void printOutputs(const Value& outputs, llvm::raw_ostream& out);
std::string describe(const RunStats& stats);

void printJson(const ImageSummary& summary, llvm::raw_ostream& out);
std::string describe(const ImageSummary& summary);

}  // namespace spk
