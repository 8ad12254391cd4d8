# Debian's Python, unless pip names another.
if(NOT SKBUILD)
  find_program(Python_EXECUTABLE python3 HINTS /usr/bin REQUIRED)
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 REQUIRED CONFIG)

# In the build tree, PYTHONPATH=build/python gives the package as pip would lay it out.
set(package ${PROJECT_BINARY_DIR}/python/spk)
file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS spk/[a-z]* spk/_*.py spk/_*.pyi)
foreach(entry ${entries} ${PROJECT_BINARY_DIR}/share)
  cmake_path(GET entry FILENAME name)
  file(CREATE_LINK ${entry} ${package}/${name} SYMBOLIC)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pybind11_add_module(spk_python NO_EXTRAS ${sources})
set_target_properties(spk_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
target_link_libraries(spk_python PRIVATE spk_tools spk_readers)
# Another extension in the process, such as PyTorch's, may hold another LLVM.
target_link_options(spk_python PRIVATE LINKER:--exclude-libs,ALL)
set_source_files_properties(module.cpp PROPERTIES
  COMPILE_DEFINITIONS SPK_VERSION="${PROJECT_VERSION}")
