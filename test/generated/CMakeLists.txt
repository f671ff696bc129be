add_executable(wavecc-test-kernel-runner
  Host.cpp Launch.cpp Runner.cpp Search.cpp)
# The kernels' libraries must find its hipLaunchKernel first.
set_target_properties(wavecc-test-kernel-runner PROPERTIES ENABLE_EXPORTS ON
  OUTPUT_NAME runner RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(wavecc-test-kernel-runner SYSTEM PRIVATE
  ${WAVECC_SDK_DIR}/include)
target_compile_definitions(wavecc-test-kernel-runner PRIVATE
  __HIP_PLATFORM_AMD__)
target_link_libraries(wavecc-test-kernel-runner PRIVATE amdhip64 LLVMSupport)
