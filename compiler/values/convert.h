// From a value to what an operation needs. Each function throws an Error for anything else.
#pragma once

#include "compiler/values/array.h"

namespace spk {

int64_t toInteger(const Value& value);
double toReal(const Value& value);
const std::string& toString(const Value& value);
/// Python's truth: null, zero and whatever is empty are false.
bool toTruth(const Value& value);
/// An integer, or a sequence of them.
Shape toShape(const Value& value);

/// Numbers, neurons, or nested lists of either. A signal gives its neurons.
Ref<Array> toArray(const Value& value);
Ref<Array> toNumbers(const Value& value);
/// Whole numbers, none of them null.
Ref<Array> toIntegers(const Value& value);
Ref<Array> toNeurons(const Value& value);

/// A string's code points, each as its own bytes.
std::vector<std::string_view> charactersOf(std::string_view text);

}  // namespace spk
