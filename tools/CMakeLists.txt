find_package(CLI11 REQUIRED)
find_library(EDIT_LIBRARY edit REQUIRED)

# What the programs and other front ends share.
spk_library(spk_tools FOLDERS common recording report
  PUBLIC spk_compiler spk_targets PRIVATE spk_readers spk_syntax)
find_file(D3_SCRIPT d3.min.js PATHS /usr/share/javascript/d3 REQUIRED)
find_file(D3_LICENCE copyright PATHS /usr/share/doc/libjs-d3 NO_DEFAULT_PATH REQUIRED)
spk_embed(spk_tools report/page.html report/page.css report/page.js ${D3_SCRIPT} ${D3_LICENCE})

spk_library(spk_cli FOLDERS cli PUBLIC spk_tools PRIVATE CLI11::CLI11 ${EDIT_LIBRARY})
set_source_files_properties(cli/command_line.cpp PROPERTIES
  COMPILE_DEFINITIONS SPK_VERSION="${PROJECT_VERSION}")

foreach(program spkc spkrun)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE spk_cli)
endforeach()

# The programs find the stdlib at ../share/spk/stdlib, in the build tree as when installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/spk)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/stdlib ${PROJECT_BINARY_DIR}/share/spk/stdlib SYMBOLIC)

if(SPK_BUILD_PYTHON)
  add_subdirectory(python)
endif()
