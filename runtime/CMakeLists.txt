spk_library(spk_runtime
  FOLDERS support network session
  PUBLIC spk_llvm fmt::fmt OpenMP::OpenMP_CXX
  PRIVATE nlohmann_json::nlohmann_json)

add_subdirectory(engine)
