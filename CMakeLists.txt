cmake_minimum_required(VERSION 3.25)
project(wavecc VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# The LLVM that the compiler belongs to comes first.
file(REAL_PATH ${CMAKE_CXX_COMPILER} compiler)
get_filename_component(compiler_prefix ${compiler}/../.. ABSOLUTE)
find_package(LLVM 22.1 REQUIRED CONFIG HINTS ${compiler_prefix})
find_library(WAVECC_CLANG_LIBRARY
  libclang-cpp.so.${LLVM_VERSION_MAJOR}.${LLVM_VERSION_MINOR}
  HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)

# The build tree has the shape of an install.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(WAVECC_LIB_DIR ${PROJECT_BINARY_DIR}/lib/wavecc)
set(WAVECC_SDK_DIR ${WAVECC_LIB_DIR}/sdk)

include_directories(${PROJECT_SOURCE_DIR})
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS})
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
  -fno-exceptions)
add_link_options(-fuse-ld=lld)

# Release has no NDEBUG here. docs/testing.md says what that means for LLVM's
# headers.
option(WAVECC_ASSERTIONS "Check assertions, in any build type" ON)
if(WAVECC_ASSERTIONS)
  add_compile_options($<$<CONFIG:RelWithDebInfo,MinSizeRel>:-UNDEBUG>)
else()
  # Some variables and functions serve only an assertion.
  add_compile_options(-DNDEBUG -Wno-unused -Wno-unused-parameter)
endif()

option(WAVECC_CONDA "The toolchain is conda-forge's" OFF)
if(WAVECC_CONDA)
  include(cmake/Conda.cmake)
endif()

include(cmake/PrecompiledHeaders.cmake)

add_subdirectory(support)
add_subdirectory(plugin)
add_subdirectory(driver)
add_subdirectory(runtime)
add_subdirectory(tools)
add_subdirectory(test)

include(cmake/RocmRoot.cmake)
include(cmake/Packaging.cmake)
