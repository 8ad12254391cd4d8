find_package(hwy REQUIRED CONFIG)

spk_library(spk_engine
  FOLDERS .
  PUBLIC spk_runtime Threads::Threads
  PRIVATE hwy::hwy)
