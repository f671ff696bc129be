# Asks wavecc which SDK it uses, for the toolchain file and the hip packages.
#
#   WAVECC_PREFIX, WAVECC_ROCM_ROOT   the installation and its ROCm-shaped root
#   WAVECC_SDK_ROOT, WAVECC_HIP_VERSION, WAVECC_DEVICE_LIB_DIR
#   WAVECC_RUNTIME_DIR                the folder that holds libamdhip64.so
#   WAVECC_HAS_ROCM                   whether that is a real runtime

cmake_policy(PUSH)
cmake_policy(VERSION 3.21...3.25)

file(REAL_PATH "${CMAKE_CURRENT_LIST_DIR}" WAVECC_PREFIX)
get_filename_component(WAVECC_PREFIX "${WAVECC_PREFIX}/../../.." ABSOLUTE)
set(WAVECC_ROCM_ROOT "${WAVECC_PREFIX}/lib/wavecc/rocm")

function(_wavecc_query_sdk)
  execute_process(COMMAND "${WAVECC_ROCM_ROOT}/bin/hipconfig" --full
    OUTPUT_VARIABLE settings ERROR_VARIABLE error RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "wavecc cannot be used (${status}):\n${error}")
  endif()
  set(titles "HIP version" "SDK root" DEVICE_LIB_PATH HIP_LIB_PATH)
  set(names HIP_VERSION SDK_ROOT DEVICE_LIB_DIR RUNTIME_DIR)
  foreach(title name IN ZIP_LISTS titles names)
    string(REGEX MATCH "${title} *: ([^\n]*)" line "${settings}")
    set(WAVECC_${name} "${CMAKE_MATCH_1}" PARENT_SCOPE)
  endforeach()
endfunction()

_wavecc_query_sdk()
string(COMPARE NOTEQUAL "${WAVECC_RUNTIME_DIR}"
  "${WAVECC_PREFIX}/lib/wavecc/sim" WAVECC_HAS_ROCM)

# Sets `result` to the targets that the user has named in any of the usual
# ways, or else to the GPUs in this machine. It may be empty.
function(_wavecc_find_targets result)
  foreach(name GPU_TARGETS AMDGPU_TARGETS CMAKE_HIP_ARCHITECTURES)
    if(${name})
      set(${result} "${${name}}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
  set(targets "$ENV{HCC_AMDGPU_TARGET}")
  if(NOT targets)
    execute_process(COMMAND "${WAVECC_ROCM_ROOT}/llvm/bin/amdgpu-arch"
      OUTPUT_VARIABLE targets ERROR_QUIET)
  endif()
  string(REGEX MATCHALL "[^,; \n]+" targets "${targets}")
  list(REMOVE_DUPLICATES targets)
  set(${result} "${targets}" PARENT_SCOPE)
endfunction()

# Says once that the toolchain file had to choose the target, if `targets` is
# still its choice.
function(_wavecc_warn_of_fallback targets)
  get_property(in_try_compile GLOBAL PROPERTY IN_TRY_COMPILE)
  if(NOT _WAVECC_FALLBACK_TARGET OR NOT targets STREQUAL _WAVECC_FALLBACK_TARGET
      OR WAVECC_TEST_ON_SIMULATOR OR _WAVECC_WARNED OR in_try_compile)
    return()
  endif()
  set(_WAVECC_WARNED ON CACHE INTERNAL "")
  message(WARNING "No target was given on the command line and this machine "
    "has no AMD GPU, so wavecc builds for ${targets} unless the project says "
    "otherwise. Name your GPUs in a new build folder, for example with "
    "-DGPU_TARGETS=\"gfx90a;gfx1100\".")
endfunction()

# Defines the imported target `name` for the headers and the runtime.
function(_wavecc_add_runtime name)
  add_library(${name} UNKNOWN IMPORTED)
  set(library "${WAVECC_ROCM_ROOT}/lib/libamdhip64.link")
  if(WAVECC_HAS_ROCM)
    set(library "${WAVECC_RUNTIME_DIR}/libamdhip64.so")
  endif()
  set_target_properties(${name} PROPERTIES IMPORTED_LOCATION "${library}"
    INTERFACE_INCLUDE_DIRECTORIES "${WAVECC_SDK_ROOT}/include")
endfunction()

# The driver needs none of these flags. They keep the build on the SDK that it
# was configured with, and let clangd and clang-tidy, which read
# compile_commands.json with a stock Clang, parse the sources.
function(_wavecc_describe_sdk name language)
  set(wavefront "${WAVECC_PREFIX}/lib/wavecc/include/wavefront.h")
  foreach(flag "--rocm-path=${WAVECC_SDK_ROOT}"
      "--rocm-device-lib-path=${WAVECC_DEVICE_LIB_DIR}" "-imacros${wavefront}")
    set_property(TARGET ${name} APPEND PROPERTY
      INTERFACE_COMPILE_OPTIONS "$<$<COMPILE_LANGUAGE:${language}>:${flag}>")
  endforeach()
endfunction()

cmake_policy(POP)
