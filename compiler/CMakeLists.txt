add_subdirectory(readers)
add_subdirectory(syntax)

spk_library(spk_compiler
  FOLDERS values scaffold passes builtins eval results debug
  PUBLIC spk_runtime
  PRIVATE spk_syntax spk_readers nlohmann_json::nlohmann_json)
