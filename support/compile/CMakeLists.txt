# Runs wavecc for a library that is a guest in another's process.
add_library(wavecc-compile STATIC Compiler.cpp HiddenProcess.cpp ResultCache.cpp)
target_precompile_headers(wavecc-compile REUSE_FROM wavecc-support)
target_link_libraries(wavecc-compile PUBLIC wavecc-support LLVMSupport)

# Preloaded into the compiler, so it has no LLVM of its own.
add_library(wavecc-watcher MODULE Watcher.cpp)
set_target_properties(wavecc-watcher PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${WAVECC_LIB_DIR})
target_link_libraries(wavecc-watcher PRIVATE ${CMAKE_DL_LIBS})
target_link_options(wavecc-watcher PRIVATE LINKER:--as-needed,-z,defs)
add_dependencies(wavecc-compile wavecc-watcher)
install(TARGETS wavecc-watcher LIBRARY DESTINATION lib/wavecc)
