find_library(ZSTD_LIBRARY zstd REQUIRED)

add_subdirectory(nir/hdf5)
add_subdirectory(readers)
add_subdirectory(syntax)

spk_library(spk_compiler
  FOLDERS values scaffold passes builtins eval results debug nir
  PUBLIC spk_runtime
  PRIVATE spk_syntax spk_readers spk_hdf5 nlohmann_json::nlohmann_json ${ZSTD_LIBRARY})

# ThreadSanitizer has room for 65,536 frames, which deep recursion passes. It still checks accesses.
if(SPK_SANITIZE STREQUAL thread)
  file(GLOB evaluator eval/*.cpp)
  set_source_files_properties(${evaluator} PROPERTIES
    COMPILE_OPTIONS "-mllvm;-tsan-instrument-func-entry-exit=0")
endif()
