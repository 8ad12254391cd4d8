add_subdirectory(sim)
add_subdirectory(mapping)
add_subdirectory(loihi)
add_subdirectory(truenorth)
