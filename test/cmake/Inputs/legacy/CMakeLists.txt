cmake_minimum_required(VERSION 3.21)
project(legacy LANGUAGES CXX)

find_package(HIP MODULE REQUIRED)
message(STATUS "HIP ${HIP_VERSION_MAJOR} on ${HIP_PLATFORM}")

set(HIP_HIPCC_FLAGS -fgpu-rdc)
set_source_files_properties(../common/scale.hip ../common/main.hip
  PROPERTIES HIP_SOURCE_PROPERTY_FORMAT 1)
hip_add_library(scale STATIC ../common/scale.hip)
hip_add_executable(answer ../common/main.hip)
target_link_libraries(answer scale)

enable_testing()
add_test(NAME by-target COMMAND answer)
