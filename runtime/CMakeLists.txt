# The simulator, from its lowest layer up.

add_subdirectory(machine)

file(GLOB sources CONFIGURE_DEPENDS hostcall/*.cpp loader/*.cpp record/*.cpp)
add_library(wavecc-host STATIC ${sources})
wavecc_precompile_headers(wavecc-host SUPPORT)
# LLVM is linked statically and hidden: a program may bring an LLVM of its own,
# and loading the shared one would take most of a small program's run time.
target_link_libraries(wavecc-host PUBLIC wavecc-machine wavecc-support LLVMObject)
target_link_options(wavecc-host INTERFACE LINKER:--gc-sections,--as-needed)

file(GLOB sources CONFIGURE_DEPENDS device/*.cpp process/*.cpp)
add_library(wavecc-device STATIC ${sources})
target_precompile_headers(wavecc-device REUSE_FROM wavecc-host)
target_link_libraries(wavecc-device PUBLIC wavecc-host)

add_subdirectory(hip)
add_subdirectory(opencl)
