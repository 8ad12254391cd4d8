find_package(FastFloat REQUIRED)
find_package(simdjson REQUIRED)

spk_library(spk_readers
  FOLDERS .
  PUBLIC spk_runtime
  PRIVATE FastFloat::fast_float simdjson::simdjson)
