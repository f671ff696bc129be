# find_package(hip). An installed ROCm's own package is used as it is. That of
# an unpacked SDK cannot be: it needs the runtime, and fixed paths.

include("${CMAKE_CURRENT_LIST_DIR}/WaveccSdk.cmake")

if(NOT GPU_TARGETS)
  _wavecc_find_targets(GPU_TARGETS)
  if(NOT GPU_TARGETS)
    set(GPU_TARGETS "${_WAVECC_FALLBACK_TARGET}")
  endif()
  _wavecc_warn_of_fallback("${GPU_TARGETS}")
endif()

if(WAVECC_HAS_ROCM AND EXISTS "${WAVECC_RUNTIME_DIR}/cmake/hip/hip-config.cmake")
  if(NOT TARGET hip::device)
    set(_wavecc_describes ON)
  endif()
  include("${WAVECC_RUNTIME_DIR}/cmake/hip/hip-config.cmake")
  if(_wavecc_describes AND TARGET hip::device)
    _wavecc_describe_sdk(hip::device CXX)
  endif()
  unset(_wavecc_describes)
elseif(NOT TARGET hip::device)
  # Projects link to Threads::Threads because ROCm's package happens to find it.
  if(CMAKE_C_COMPILER_LOADED OR CMAKE_CXX_COMPILER_LOADED)
    find_package(Threads QUIET)
  endif()
  _wavecc_add_runtime(hip::amdhip64)
  add_library(hip::host INTERFACE IMPORTED)
  set_target_properties(hip::host PROPERTIES
    INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__=1
    INTERFACE_LINK_LIBRARIES hip::amdhip64)
  # CMake drops a folder that the compiler searches anyway, but clangd needs it.
  if(NOT WAVECC_SDK_ROOT STREQUAL "/usr")
    set_property(TARGET hip::host PROPERTY INTERFACE_COMPILE_OPTIONS
      "$<$<COMPILE_LANGUAGE:C,CXX>:-isystem${WAVECC_SDK_ROOT}/include>")
  endif()

  add_library(hip::device INTERFACE IMPORTED)
  set_target_properties(hip::device PROPERTIES
    INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-x hip>"
    INTERFACE_LINK_LIBRARIES "hip::host;$<$<LINK_LANGUAGE:CXX>:--hip-link>")
  # The link takes its targets from the objects.
  foreach(_wavecc_target ${GPU_TARGETS})
    set_property(TARGET hip::device APPEND PROPERTY INTERFACE_COMPILE_OPTIONS
      "$<$<COMPILE_LANGUAGE:CXX>:--offload-arch=${_wavecc_target}>")
  endforeach()
  _wavecc_describe_sdk(hip::device CXX)
endif()

if(NOT DEFINED ROCM_PATH)
  set(ROCM_PATH "${WAVECC_ROCM_ROOT}")
endif()
set(GPU_BUILD_TARGETS "${GPU_TARGETS}")
set(HIP_CLANG_ROOT "${WAVECC_ROCM_ROOT}/llvm")
set(HIP_PLATFORM amd)
set(HIP_COMPILER clang)
set(HIP_RUNTIME rocclr)
set(HIP_PACKAGE_PREFIX_DIR "${WAVECC_ROCM_ROOT}")
foreach(_wavecc_case hip HIP)
  set(${_wavecc_case}_INCLUDE_DIR "${WAVECC_SDK_ROOT}/include")
  set(${_wavecc_case}_INCLUDE_DIRS "${WAVECC_SDK_ROOT}/include")
  set(${_wavecc_case}_LIB_INSTALL_DIR "${WAVECC_ROCM_ROOT}/lib")
  if(WAVECC_HAS_ROCM)
    set(${_wavecc_case}_LIB_INSTALL_DIR "${WAVECC_RUNTIME_DIR}")
  endif()
  set(${_wavecc_case}_BIN_INSTALL_DIR "${WAVECC_ROCM_ROOT}/bin")
  set(${_wavecc_case}_LIBRARY hip::host hip::device)
  set(${_wavecc_case}_LIBRARIES hip::host hip::device)
  set(${_wavecc_case}_HIPCC_EXECUTABLE "${WAVECC_ROCM_ROOT}/bin/hipcc")
  set(${_wavecc_case}_HIPCONFIG_EXECUTABLE "${WAVECC_ROCM_ROOT}/bin/hipconfig")
endforeach()
