spk_unit_tests(cluster_tests spk_cluster)
target_sources(cluster_tests PRIVATE ../engine/networks.cpp)
