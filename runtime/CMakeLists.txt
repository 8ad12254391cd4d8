find_package(hwy REQUIRED CONFIG)
find_library(XXHASH_LIBRARY xxhash REQUIRED)

spk_library(spk_runtime
  FOLDERS support network session
  PUBLIC spk_llvm fmt::fmt Threads::Threads
  PRIVATE hwy::hwy nlohmann_json::nlohmann_json ${XXHASH_LIBRARY})

add_subdirectory(engine)
