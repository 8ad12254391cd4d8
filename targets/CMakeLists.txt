add_subdirectory(sim)
add_subdirectory(mapping)
add_subdirectory(cluster)
add_subdirectory(loihi)
add_subdirectory(truenorth)

spk_library(spk_targets FOLDERS . PUBLIC spk_sim spk_cluster spk_loihi spk_truenorth)
