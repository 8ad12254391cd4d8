#include "runtime/support/text.h"
#include "runtime/support/json.h"

namespace spk {

std::string validUtf8(std::string_view text) { return nlohmann::json::parse(jsonString(text)); }

std::string jsonString(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace spk
