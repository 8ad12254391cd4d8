find_program(ANTLR_PROGRAM antlr4 REQUIRED)
find_path(ANTLR_INCLUDE_DIR antlr4-runtime.h PATH_SUFFIXES antlr4-runtime REQUIRED)
find_library(ANTLR_LIBRARY NAMES libantlr4-runtime.a antlr4-runtime REQUIRED)
find_library(ANTLR_SHARED_LIBRARY antlr4-runtime REQUIRED)
# The static library starts sooner, but only a program can hold it.
set(in_program $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)
set(antlr $<IF:${in_program},${ANTLR_LIBRARY},${ANTLR_SHARED_LIBRARY}>)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(generated_sources ${generated}/SpkLexer.cpp ${generated}/SpkParser.cpp)
add_custom_command(
  OUTPUT ${generated_sources} ${generated}/SpkLexer.h ${generated}/SpkParser.h
  COMMAND ${ANTLR_PROGRAM} -Dlanguage=Cpp -Werror -no-listener -package spk -o ${generated} Spk.g4
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/grammar
  DEPENDS ${PROJECT_SOURCE_DIR}/grammar/Spk.g4)
# ANTLR 4.7 writes u8 literals into std::string.
set_source_files_properties(${generated_sources} PROPERTIES COMPILE_OPTIONS "-fno-char8_t;-w")

# Only this library sees ANTLR's headers.
spk_library(spk_syntax FOLDERS . antlr PUBLIC spk_runtime PRIVATE ${antlr})
target_sources(spk_syntax PRIVATE ${generated_sources})
target_include_directories(spk_syntax SYSTEM PRIVATE ${generated} ${ANTLR_INCLUDE_DIR})
