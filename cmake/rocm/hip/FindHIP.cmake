# find_package(HIP). Projects that spell it so expect either the hip package or
# the legacy module's hip_add_executable and its kin, so they get both. The
# module is the SDK's own, pointed at wavecc.

find_package(hip CONFIG REQUIRED NO_DEFAULT_PATH
  PATHS "${CMAKE_CURRENT_LIST_DIR}")

# The module looks for a C++ compiler's abilities.
if(NOT CMAKE_CXX_COMPILER_LOADED)
  set(HIP_VERSION "${WAVECC_HIP_VERSION}")
  set(HIP_FOUND TRUE)
  return()
endif()

find_file(WAVECC_FIND_HIP FindHIP.cmake NO_DEFAULT_PATH REQUIRED
  PATHS "${WAVECC_SDK_ROOT}/lib/cmake/hip" "${WAVECC_RUNTIME_DIR}/cmake/hip"
    "${WAVECC_PREFIX}/lib/wavecc/sdk/lib/cmake/hip")
mark_as_advanced(WAVECC_FIND_HIP)
set(HIP_ROOT_DIR "${WAVECC_ROCM_ROOT}" CACHE PATH "The root for FindHIP")
set(HIP_CXX_COMPILER "wavecc")
set(HIP_CLANG_PATH "${WAVECC_ROCM_ROOT}/llvm/bin")
include("${WAVECC_FIND_HIP}")
unset(HIP_CXX_COMPILER)

# The module links as the language HIP, for which CMake insists on this.
if(NOT DEFINED CMAKE_HIP_ARCHITECTURES)
  set(CMAKE_HIP_ARCHITECTURES OFF)
  if(GPU_TARGETS)
    set(CMAKE_HIP_ARCHITECTURES "${GPU_TARGETS}")
  endif()
endif()

# The module quotes neither the helper nor its first argument.
macro(_wavecc_quote_link_rules)
  foreach(_wavecc_rule CREATE_SHARED_LIBRARY CREATE_SHARED_MODULE LINK_EXECUTABLE)
    string(REPLACE "${HIP_HIPCC_CMAKE_LINKER_HELPER} ${HIP_CLANG_PATH}"
      "\"${HIP_HIPCC_CMAKE_LINKER_HELPER}\""
      CMAKE_HIP_${_wavecc_rule} "${CMAKE_HIP_${_wavecc_rule}}")
  endforeach()
endmacro()
_wavecc_quote_link_rules()
# This one writes its rule again. CMake keeps the module's macro under _NAME.
macro(hip_add_executable)
  _hip_add_executable(${ARGV})
  _wavecc_quote_link_rules()
endmacro()

set(HIP_run_make2cmake
  "${WAVECC_ROCM_ROOT}/lib/cmake/hip/ConvertDependencies.cmake")

# The module knows nothing of GPU_TARGETS. This is the one list of flags that
# projects do not overwrite, and targets of their own take precedence.
if(GPU_TARGETS)
  string(REPLACE ";" "," _wavecc_targets "${GPU_TARGETS}")
  separate_arguments(HIP_CLANG_PARALLEL_BUILD_COMPILE_OPTIONS)
  list(APPEND HIP_CLANG_PARALLEL_BUILD_COMPILE_OPTIONS
    "--wavecc-default-targets=${_wavecc_targets}")
endif()
