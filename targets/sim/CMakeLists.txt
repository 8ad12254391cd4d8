find_package(hwy REQUIRED CONFIG)

spk_library(spk_sim
  FOLDERS .
  PUBLIC spk_engine
  PRIVATE hwy::hwy ${XXHASH_LIBRARY})
target_compile_options(spk_sim PRIVATE -fno-tree-slp-vectorize)
