find_package(hwy REQUIRED CONFIG)
find_package(simdjson REQUIRED CONFIG)

spk_library(spk_loihi
  FOLDERS .
  PUBLIC spk_mapping spk_engine
  PRIVATE hwy::hwy nlohmann_json::nlohmann_json simdjson::simdjson)

# The built-in chip description, as a string literal.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS loihi1.json)
file(READ loihi1.json description)
file(CONFIGURE OUTPUT loihi1.inc CONTENT [[R"json(@description@)json"]] @ONLY)
target_include_directories(spk_loihi PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
