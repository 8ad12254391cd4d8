find_package(hwy REQUIRED CONFIG)

spk_library(spk_sim
  FOLDERS .
  PUBLIC spk_engine
  PRIVATE hwy::hwy ${XXHASH_LIBRARY})
# Without the alignment, a change elsewhere can move the speed of a tick by 15%.
target_compile_options(spk_sim PRIVATE -fno-tree-slp-vectorize -falign-functions=64)
