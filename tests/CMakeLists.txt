find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# spk_unit_tests(NAME library...) builds the tests in the current folder.
function(spk_unit_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_compile_options(${name} PRIVATE -O1)
  target_link_libraries(${name} PRIVATE ${ARGN} GTest::gmock GTest::gtest_main rapidcheck)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

file(GLOB unit_suites CONFIGURE_DEPENDS unit/*/CMakeLists.txt)
foreach(suite ${unit_suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

add_subdirectory(fuzz)

# The stdlib's own test blocks, and the language's, on every target.
file(GLOB_RECURSE spk_suites CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/stdlib/*.spk language/*.spk)
foreach(suite ${spk_suites})
  foreach(target sim loihi truenorth)
    add_test(NAME ${target}/${suite} COMMAND spkrun --test --target=${target} --check --threads 1 ${suite}
      WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endforeach()
endforeach()

# spk_pytest(PYTHON LABEL pattern...) makes a test of each file.
function(spk_pytest python label)
  file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
  set(environment SPK_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} PYTHONPATH=${PROJECT_BINARY_DIR}/python)
  if(label STREQUAL heavy)
    set(only_if_asked CONFIGURATIONS heavy)
  endif()
  foreach(suite ${suites})
    add_test(NAME ${suite} COMMAND ${python} -B -m pytest -q -rs -p no:cacheprovider ${suite}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} ${only_if_asked})
    # A suite in which something was skipped, and nothing failed, shows as skipped.
    set_tests_properties(${suite} PROPERTIES LABELS ${label} ENVIRONMENT "${environment}"
      SKIP_REGULAR_EXPRESSION "\n([0-9]+ passed, )?[0-9]+ skipped in ")
  endforeach()
endfunction()

# From outside. Debian's Python is the one that has Debian's packages.
find_program(SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)
spk_pytest(${SYSTEM_PYTHON} cli cli/test_*.py packaging/test_install.py)
if(SPK_BUILD_PYTHON)
  spk_pytest(${SYSTEM_PYTHON} python python/test_*.py)
  # `./dev test --all` makes their Python, and asks for them with `ctest -C heavy`.
  spk_pytest(${PROJECT_BINARY_DIR}/heavy-python/bin/python heavy
    packaging/test_packages.py whetstone/test_*.py)
endif()

# packaging/test_install.py builds this against an installation. Here it is only for clang-tidy.
add_library(embedding_example OBJECT EXCLUDE_FROM_ALL packaging/embedding/distances.cpp)
target_link_libraries(embedding_example PRIVATE spk_tools)
target_compile_definitions(embedding_example PRIVATE SPK_STDLIB="stdlib")
