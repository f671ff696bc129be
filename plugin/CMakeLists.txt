file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(wavecc-plugin MODULE ${sources})
target_link_libraries(wavecc-plugin PRIVATE
  wavecc-support ${WAVECC_CLANG_LIBRARY} LLVM)
set_target_properties(wavecc-plugin PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${WAVECC_LIB_DIR})
install(TARGETS wavecc-plugin DESTINATION lib/wavecc)
