spk_unit_tests(truenorth_tests spk_truenorth)

add_executable(truenorth_bench EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/tests/bench/truenorth.cpp)
target_link_libraries(truenorth_bench PRIVATE spk_truenorth)
