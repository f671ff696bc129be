# What enable_language(HIP) loads.

include("${CMAKE_CURRENT_LIST_DIR}/../hip/WaveccSdk.cmake")
_wavecc_warn_of_fallback("${CMAKE_HIP_ARCHITECTURES}")

set(HIP_COMPILER clang)
set(HIP_RUNTIME rocclr)
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)
if(TARGET hip-lang::device)
  return()
endif()

_wavecc_add_runtime(hip-lang::amdhip64)
add_library(hip-lang::host INTERFACE IMPORTED)
set_target_properties(hip-lang::host PROPERTIES
  INTERFACE_LINK_LIBRARIES hip-lang::amdhip64)
add_library(hip-lang::device INTERFACE IMPORTED)
set_target_properties(hip-lang::device PROPERTIES
  INTERFACE_COMPILE_DEFINITIONS "$<$<COMPILE_LANGUAGE:HIP>:__HIP_ROCclr__=1>"
  INTERFACE_LINK_LIBRARIES hip-lang::host
  INTERFACE_LINK_OPTIONS "$<$<LINK_LANGUAGE:HIP>:--hip-link>")
_wavecc_describe_sdk(hip-lang::device HIP)
