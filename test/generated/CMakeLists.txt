add_executable(wavecc-test-kernel-runner Runner.cpp)
set_target_properties(wavecc-test-kernel-runner PROPERTIES
  OUTPUT_NAME runner RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(wavecc-test-kernel-runner SYSTEM PRIVATE
  ${WAVECC_SDK_DIR}/include)
target_compile_definitions(wavecc-test-kernel-runner PRIVATE
  __HIP_PLATFORM_AMD__)
target_link_libraries(wavecc-test-kernel-runner PRIVATE amdhip64 LLVMSupport)
