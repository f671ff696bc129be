# The driver starts once for every compile, so it links LLVM statically: loading
# the shared library alone takes longer than all its own work.

# hipcc's command line, which wavecc-compare takes too.
file(GLOB sources CONFIGURE_DEPENDS options/*.cpp)
add_library(wavecc-options STATIC ${sources})
target_precompile_headers(wavecc-options REUSE_FROM wavecc-support)
find_library(WAVECC_CLANG_OPTIONS libclangOptions.a
  HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
target_link_libraries(wavecc-options PUBLIC wavecc-support wavecc-system
  ${WAVECC_CLANG_OPTIONS} LLVMObject LLVMOption LLVMSupport LLVMTargetParser)
target_link_options(wavecc-options INTERFACE
  LINKER:--gc-sections LINKER:--as-needed)

file(GLOB sources CONFIGURE_DEPENDS
  *.cpp cache/*.cpp frontend/*.cpp jobs/*.cpp plan/*.cpp toolchain/*.cpp)
add_executable(wavecc ${sources})
wavecc_precompile_headers(wavecc SUPPORT)
target_link_libraries(wavecc PRIVATE wavecc-options wavecc-compile)
set_property(SOURCE toolchain/Installation.cpp PROPERTY COMPILE_DEFINITIONS
  WAVECC_VERSION="${PROJECT_VERSION}"
  WAVECC_LLVM_BIN_DIR="${LLVM_TOOLS_BINARY_DIR}")
install(TARGETS wavecc DESTINATION bin)

add_subdirectory(rtc)
