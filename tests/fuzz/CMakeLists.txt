add_library(spk_fuzz_targets OBJECT nir_text.cpp targets.cpp)
target_link_libraries(spk_fuzz_targets PUBLIC spk_tools spk_readers spk_syntax GTest::gtest)

add_subdirectory(findings)

# Other builds only need to know how it is compiled, for clang-tidy.
add_executable(spk_fuzz EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(spk_fuzz PRIVATE spk_fuzz_targets)
if(SPK_FUZZ)
  execute_process(OUTPUT_VARIABLE driver OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND
    ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR}.a)
  target_link_libraries(spk_fuzz PRIVATE ${driver})
endif()
