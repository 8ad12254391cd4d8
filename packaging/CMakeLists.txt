# What `cmake --install`, CPack and pip take from a build. docs/install.md describes the results.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The programs find the stdlib at ../share/spk/stdlib, so these places are fixed.
install(TARGETS spkc spkrun DESTINATION bin COMPONENT programs)
install(DIRECTORY ../stdlib ../examples DESTINATION share/spk COMPONENT programs
  PATTERN __pycache__ EXCLUDE)
if(TARGET spk_mpi)
  install(TARGETS spk_mpi DESTINATION lib/spk COMPONENT mpi)
endif()

# The notices of the libraries that are built in, and the texts that they cite.
file(STRINGS ../cmake/packages.txt linked REGEX "^(lib|llvm|nlohmann|pybind|rapid|zlib).*-dev$")
list(FILTER linked EXCLUDE REGEX "openmpi|gmock|gtest|rapidcheck")
foreach(package ${linked} libaec-dev libjs-d3)
  file(REAL_PATH /usr/share/doc/${package}/copyright notice)
  install(FILES ${notice} DESTINATION share/spk/notices RENAME ${package} COMPONENT programs)
endforeach()
install(DIRECTORY /usr/share/common-licenses DESTINATION share/spk/notices COMPONENT programs)

if(SKBUILD)
  # The prefix is the package's own folder.
  install(TARGETS spk_python DESTINATION . COMPONENT python)
  install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY
    COMMAND \"${CMAKE_CURRENT_SOURCE_DIR}/notices.sh\" \"\${CMAKE_INSTALL_PREFIX}/share/spk/notices\"
      \"$<TARGET_FILE:spkrun>\" \"$<TARGET_FILE:spk_python>\")" COMPONENT python)
  foreach(program spkc spkrun)
    install(PROGRAMS launcher.py DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME ${program}
      COMPONENT python)
  endforeach()
  return()
endif()

foreach(program spkc spkrun)
  set(man share/man/man1/${program}.1.gz)
  set(bash share/bash-completion/completions/${program})
  set(zsh share/zsh/vendor-completions/_${program})
  set(fish share/fish/vendor_completions.d/${program}.fish)
  foreach(form man bash zsh fish)
    set(generated ${CMAKE_CURRENT_BINARY_DIR}/${program}.${form})
    add_custom_command(OUTPUT ${generated} DEPENDS ${program}
      COMMAND ${program} --generate=${form} > ${generated})
    if(form STREQUAL "man")
      add_custom_command(OUTPUT ${generated}.gz DEPENDS ${generated}
        COMMAND gzip -9nfk ${generated})
      string(APPEND generated .gz)
    endif()
    list(APPEND manuals ${generated})
    cmake_path(GET ${form} PARENT_PATH folder)
    cmake_path(GET ${form} FILENAME name)
    install(FILES ${generated} DESTINATION ${folder} RENAME ${name} COMPONENT programs)
  endforeach()
endforeach()
add_custom_target(manuals ALL DEPENDS ${manuals})
install(FILES ../README.md DESTINATION share/doc/spk COMPONENT programs)
install(DIRECTORY ../docs DESTINATION share/doc/spk COMPONENT programs)

# find_package(spk)
add_library(spk INTERFACE)
target_link_libraries(spk INTERFACE spk_tools)
target_compile_features(spk INTERFACE cxx_std_20)
target_compile_definitions(spk INTERFACE
  $<INSTALL_INTERFACE:SPK_STDLIB="$<INSTALL_PREFIX>/share/spk/stdlib">)
get_property(libraries GLOBAL PROPERTY SPK_LIBRARIES)
list(REMOVE_ITEM libraries spk_cli)
set(config ${CMAKE_INSTALL_LIBDIR}/cmake/spk)
install(TARGETS spk spk_llvm ${libraries} EXPORT spk COMPONENT library
  INCLUDES DESTINATION include/spk)
install(EXPORT spk NAMESPACE spk:: FILE spk-targets.cmake DESTINATION ${config} COMPONENT library)
install(DIRECTORY ../runtime ../compiler ../targets ../tools DESTINATION include/spk
  COMPONENT library FILES_MATCHING PATTERN *.h REGEX "/tools/(cli|python)$" EXCLUDE)
configure_file(spk-config.cmake.in spk-config.cmake @ONLY)
write_basic_package_version_file(spk-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/spk-config.cmake
  ${CMAKE_CURRENT_BINARY_DIR}/spk-config-version.cmake DESTINATION ${config} COMPONENT library)

# A .deb for each component, so that the programs need neither MPI nor a compiler's libraries.
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The spk developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "toolchain for exact computing with spiking neurons")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_NAME spk)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SUGGESTS spk-mpi)
set(CPACK_DEBIAN_PROGRAMS_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PROGRAMS_DESCRIPTION
  "spkc compiles a spiking program for a simulator, Loihi or TrueNorth,\nand spkrun runs it.")
set(CPACK_DEBIAN_MPI_PACKAGE_NAME spk-mpi)
set(CPACK_DEBIAN_MPI_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "spk (= ${PROJECT_VERSION}), openmpi-bin")
set(CPACK_DEBIAN_MPI_DESCRIPTION "Lets spkrun spread its work over MPI ranks.")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libspk-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "Headers, static libraries and a CMake package.")
set(needed ${linked})
list(FILTER needed EXCLUDE REGEX "cli11|edit|pybind|rapidjson")
list(JOIN needed ", " needed)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS "spk (= ${PROJECT_VERSION}), ${needed}")
include(CPack)
