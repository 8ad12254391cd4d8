// Users' text, made safe to print.
#pragma once

#include <string>
#include <string_view>

namespace spk {

/// Bytes that are not UTF-8 become U+FFFD.
std::string validUtf8(std::string_view text);
/// Valid, quoted and escaped.
std::string jsonString(std::string_view text);

}  // namespace spk
