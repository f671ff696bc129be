add_executable(wavecc-test-opcodes machine/Inputs/Opcodes.cpp)
set_target_properties(wavecc-test-opcodes PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(wavecc-test-opcodes PRIVATE wavecc-machine)
