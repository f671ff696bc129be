# find_package(hiprtc). A program links to an installed ROCm's library where
# there is one. Either way it asks for ROCm's SONAME, and holds no path to
# wavecc's.

include("${CMAKE_CURRENT_LIST_DIR}/../hip/WaveccSdk.cmake")

set(hiprtc_INCLUDE_DIR "${WAVECC_SDK_ROOT}/include")
set(hiprtc_BIN_INSTALL_DIR "${WAVECC_ROCM_ROOT}/bin")
set(hiprtc_LIB_INSTALL_DIR "${WAVECC_ROCM_ROOT}/lib")
set(_wavecc_library "${hiprtc_LIB_INSTALL_DIR}/libhiprtc.link")
if(WAVECC_HAS_ROCM AND EXISTS "${WAVECC_RUNTIME_DIR}/libhiprtc.so")
  set(hiprtc_LIB_INSTALL_DIR "${WAVECC_RUNTIME_DIR}")
  set(_wavecc_library "${hiprtc_LIB_INSTALL_DIR}/libhiprtc.so")
endif()

if(NOT TARGET hiprtc::hiprtc)
  add_library(hiprtc::hiprtc UNKNOWN IMPORTED)
  set_target_properties(hiprtc::hiprtc PROPERTIES
    IMPORTED_LOCATION "${_wavecc_library}"
    INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__=1
    INTERFACE_INCLUDE_DIRECTORIES "${hiprtc_INCLUDE_DIR}")
endif()
unset(_wavecc_library)
