find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

# Only LLVM's ADT and Support are used, and linked statically: loading all of libLLVM would take
# longer than a small program does. LLVM's own flags are left out, as they turn exceptions off.
find_package(LLVM 14 REQUIRED CONFIG HINTS /usr/lib/llvm-14)
add_library(spk_llvm INTERFACE)
target_include_directories(spk_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(spk_llvm INTERFACE LLVMSupport)
target_link_options(spk_llvm INTERFACE LINKER:--as-needed)
