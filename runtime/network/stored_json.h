// A part of an image that is a JSON object with a version of its own.
#pragma once

#include <string>
#include <string_view>

#include "runtime/support/error.h"
#include "runtime/support/json.h"

namespace spk {

struct StoredJson {
  std::string_view name;  ///< For messages: "the image's manifest".
  int version;
  const char* versionKey = "version";

  std::string write(nlohmann::json object) const {
    object[versionKey] = version;
    return object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }

  /// Returns what `convert` makes of the object. A fault in the JSON, there too, becomes an Error.
  template <typename Convert>
  auto read(std::string_view text, Convert convert) const {
    try {
      const nlohmann::json object = nlohmann::json::parse(text);
      if (const int found = object.at(versionKey); found != version) {
        throw Error(Fault::Image, "the image's {} has version {}; this spk reads version {}", name,
                    found, version);
      }
      return convert(object);
    } catch (const nlohmann::json::exception& problem) {
      throw Error(Fault::Image, "the image's {} is damaged: {}", name, problem.what());
    }
  }

  void require(bool sound, std::string_view what) const {
    if (!sound) throw Error(Fault::Image, "the image's {} is damaged: bad {}", name, what);
  }
};

}  // namespace spk
