find_package(hwy REQUIRED CONFIG)

spk_unit_tests(engine_tests spk_sim hwy::hwy)
