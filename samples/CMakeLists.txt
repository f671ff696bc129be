# Configure with -DCMAKE_TOOLCHAIN_FILE=PREFIX/lib/cmake/wavecc/toolchain.cmake.
# ctest then runs each sample on the simulator, once for each target.
cmake_minimum_required(VERSION 3.25)

set(CMAKE_HIP_ARCHITECTURES gfx942 gfx90a gfx1100
  CACHE STRING "The GPUs to build for")
project(wavecc-samples LANGUAGES HIP)
set(CMAKE_HIP_STANDARD 17)

find_program(WAVECC wavecc REQUIRED)
find_program(WAVECC_RUN wavecc-run REQUIRED)
enable_testing()

function(add_sample name)
  cmake_parse_arguments(PARSE_ARGV 1 sample "" "" "SOURCES;ARGUMENTS")
  add_executable(${name} ${sample_SOURCES})
  foreach(arch IN LISTS CMAKE_HIP_ARCHITECTURES)
    add_test(NAME ${name}-${arch} COMMAND
      ${WAVECC_RUN} --arch=${arch} $<TARGET_FILE:${name}> ${sample_ARGUMENTS})
  endforeach()
endfunction()

foreach(name attention bfs convolution fft gemm histogram knn nbody reduction
    scan sort spmv stencil)
  add_sample(${name} SOURCES ${name}.hip)
endforeach()

add_sample(particles SOURCES particles/main.hip particles/forces.hip)
target_compile_options(particles PRIVATE -fgpu-rdc)
target_link_options(particles PRIVATE -fgpu-rdc --hip-link)

# CMake has no OpenCL language.
list(TRANSFORM CMAKE_HIP_ARCHITECTURES PREPEND --offload-arch=
  OUTPUT_VARIABLE arch_flags)
separate_arguments(user_flags UNIX_COMMAND "${CMAKE_HIP_FLAGS}")
set(kernels ${PROJECT_SOURCE_DIR}/opencl/kernels.cl)
add_custom_command(OUTPUT kernels.hsaco DEPENDS ${kernels} VERBATIM
  COMMAND ${WAVECC} ${kernels} ${arch_flags} ${user_flags} -o kernels.hsaco)
add_sample(opencl SOURCES opencl/host.hip kernels.hsaco ARGUMENTS kernels.hsaco)
