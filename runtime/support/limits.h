// The stated limits, as docs/language.md lists them. Input past one is refused before it is built.
#pragma once

#include <cstddef>
#include <cstdint>

namespace spk {

constexpr int64_t kMaxNeurons = 100'000'000;
constexpr int64_t kMaxSynapses = 1'000'000'000;
constexpr int64_t kMaxElements = 1'000'000'000;  ///< In one array.
constexpr size_t kMaxAxes = 32;
constexpr int64_t kMaxRuns = 10'000'000;
constexpr int64_t kMaxSignalValue = (int64_t{1} << 62) - 1;
constexpr int64_t kFinestGrid = 1'000'000'000;  ///< Ticks in a step.
constexpr int kMaxNesting = 200;                ///< Of brackets in source, and of values.

}  // namespace spk
