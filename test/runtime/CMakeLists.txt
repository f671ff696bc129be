foreach(program Encodings Opcodes)
  string(TOLOWER wavecc-test-${program} name)
  add_executable(${name} machine/Inputs/${program}.cpp)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE wavecc-machine)
  target_link_options(${name} PRIVATE LINKER:--gc-sections)
endforeach()
