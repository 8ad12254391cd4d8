find_package(FastFloat REQUIRED)
find_package(simdjson REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

spk_library(spk_readers
  FOLDERS .
  PUBLIC spk_runtime
  PRIVATE FastFloat::fast_float simdjson::simdjson ${UTF8PROC_LIBRARY})
