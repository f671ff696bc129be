# Two libraries, because opt and lld cannot load one that needs Clang.
file(GLOB_RECURSE pass_sources CONFIGURE_DEPENDS
  analysis/*.cpp launch/*.cpp passes/*.cpp pipeline/*.cpp repairs/*.cpp
  utils/*.cpp)
list(FILTER pass_sources EXCLUDE REGEX /launch/linked/)
add_library(wavecc-passes MODULE ${pass_sources})
wavecc_precompile_headers(wavecc-passes IR)
target_link_libraries(wavecc-passes PRIVATE wavecc-support LLVM)
# A row whose function is missing, or of another kind, fails to link.
target_link_options(wavecc-passes PRIVATE LINKER:-z,defs)

# The plugin holds launch/linked as bitcode, and links that into host code.
file(GLOB linked_sources CONFIGURE_DEPENDS launch/linked/*.cpp)
foreach(source IN LISTS linked_sources)
  cmake_path(GET source STEM name)
  add_custom_command(OUTPUT ${name}.bc DEPENDS ${source} DEPFILE ${name}.d
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/clang++ -std=c++20 -O2 -fPIC -Wall -Wextra
      $<$<BOOL:${CMAKE_COMPILE_WARNING_AS_ERROR}>:-Werror> -fno-exceptions
      -I${PROJECT_SOURCE_DIR} -MD -emit-llvm -c ${source} -o ${name}.bc
    COMMAND_EXPAND_LISTS VERBATIM)
  list(APPEND linked_parts ${name}.bc)
endforeach()
set(linked_bitcode ${CMAKE_CURRENT_BINARY_DIR}/linked.bc)
add_custom_command(OUTPUT ${linked_bitcode} DEPENDS ${linked_parts} VERBATIM
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-link ${linked_parts}
    -o ${linked_bitcode})
set_source_files_properties(launch/host/LinkedCode.cpp PROPERTIES
  OBJECT_DEPENDS ${linked_bitcode}
  COMPILE_DEFINITIONS "WAVECC_LINKED_BITCODE=\"${linked_bitcode}\"")

file(GLOB frontend_sources CONFIGURE_DEPENDS frontend/*.cpp)
add_library(wavecc-frontend MODULE ${frontend_sources})
wavecc_precompile_headers(wavecc-frontend CLANG)
target_link_libraries(wavecc-frontend PRIVATE ${WAVECC_CLANG_LIBRARY} LLVM)

set_target_properties(wavecc-passes wavecc-frontend PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${WAVECC_LIB_DIR})
install(TARGETS wavecc-passes wavecc-frontend DESTINATION lib/wavecc)
