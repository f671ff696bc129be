cmake_minimum_required(VERSION 3.21)
project(language LANGUAGES HIP)
if(NOT hip-lang_VERSION VERSION_GREATER_EQUAL 6.3)
  message(FATAL_ERROR "The HIP version is '${hip-lang_VERSION}'")
endif()

add_compile_options(-fgpu-rdc)
add_library(scale STATIC ../common/scale.hip)
add_executable(answer ../common/main.hip)
target_link_libraries(answer PRIVATE scale)

enable_testing()
add_test(NAME by-target COMMAND answer)
add_test(NAME by-path COMMAND sh -c ./answer)
