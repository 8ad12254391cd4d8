// The figures of `--json`, which Python and a loaded network give under the same names.
#pragma once

#include "compiler/values/value.h"
#include "runtime/session/session.h"

namespace spk {

Value statsOf(const RunStats& stats, std::optional<double> buildSeconds = {});
Value statsOf(const ImageSummary& summary);

}  // namespace spk
