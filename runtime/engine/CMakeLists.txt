spk_library(spk_engine FOLDERS . PUBLIC spk_runtime)

# Copying a pair of words as one vector stalls when they have just been stored one by one.
target_compile_options(spk_engine PRIVATE -fno-tree-slp-vectorize)
