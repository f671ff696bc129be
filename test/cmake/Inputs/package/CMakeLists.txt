cmake_minimum_required(VERSION 3.21)
project(package LANGUAGES CXX)

find_package(hip 6.0 REQUIRED)
if(EXISTS "${hip_INCLUDE_DIR}/rocprim")
  find_package(rocthrust REQUIRED)
  find_package(hipcub REQUIRED)
endif()
message(STATUS "hip ${hip_VERSION} for ${GPU_TARGETS}: ${HIP_HIPCC_EXECUTABLE}")

set_source_files_properties(../common/scale.hip ../common/main.hip
  PROPERTIES LANGUAGE CXX)
add_compile_options(-fgpu-rdc)
add_library(scale STATIC ../common/scale.hip)
target_link_libraries(scale PUBLIC hip::device)
add_executable(answer ../common/main.hip)
target_link_libraries(answer PRIVATE scale Threads::Threads)

enable_testing()
add_test(NAME by-target COMMAND answer)
