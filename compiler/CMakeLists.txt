find_library(ZSTD_LIBRARY zstd REQUIRED)

add_subdirectory(nir/hdf5)
add_subdirectory(readers)
add_subdirectory(syntax)

spk_library(spk_compiler
  FOLDERS values scaffold passes builtins eval results debug nir
  PUBLIC spk_runtime
  PRIVATE spk_syntax spk_readers spk_hdf5 nlohmann_json::nlohmann_json ${ZSTD_LIBRARY})
