cmake_minimum_required(VERSION 3.25)
project(spk VERSION 0.1.0 LANGUAGES C CXX)  # LLVM's package needs C

option(SPK_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
option(SPK_BUILD_TESTS "Build the tests" ON)
option(SPK_FUZZ "Instrument for libFuzzer, with Clang" OFF)
set(SPK_SANITIZE "" CACHE STRING "Clang's sanitizers, such as address,undefined")
option(SPK_BUILD_PYTHON "Build the Python package" ON)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)

# Each layer links only to those above it.
add_subdirectory(runtime)
add_subdirectory(compiler)
add_subdirectory(targets)
add_subdirectory(tools)
add_subdirectory(packaging)

if(SPK_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
