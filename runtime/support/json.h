// nlohmann/json, which is to be included only through this header.
#pragma once

#include <nlohmann/json.hpp>

/// Left to itself, the library would cast 1.5 or 1e300 to an integer.
template <typename T>
struct nlohmann::adl_serializer<T, std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T>>> {
  static void to_json(json& out, T value) { nlohmann::to_json(out, value); }
  static void from_json(const json& in, T& value) {
    if (in.is_number_float())
      throw json::type_error::create(302, "expected an integer, found " + in.dump(), &in);
    nlohmann::from_json(in, value);
  }
};
