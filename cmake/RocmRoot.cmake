# Lays out lib/wavecc/rocm, the folder that stands in for /opt/rocm, and wavecc's
# CMake files. Links within the installation are relative, so it can be moved.

set(root ${WAVECC_LIB_DIR}/rocm)

function(link_in_root name target)
  cmake_path(GET name PARENT_PATH folder)
  file(MAKE_DIRECTORY ${root}/${folder})
  file(CREATE_LINK ${target} ${root}/${name} SYMBOLIC)
endfunction()

foreach(name hipcc hipconfig hipcc_cmake_linker_helper amdclang amdclang++
    amdclang-cpp)
  link_in_root(bin/${name} ../../../../bin/wavecc)
endforeach()
foreach(name clang clang++ clang-cpp amdclang amdclang++ amdclang-cpp
    clang-offload-bundler)
  link_in_root(llvm/bin/${name} ../../../../../bin/wavecc)
endforeach()
foreach(name amdgpu-arch ld.lld llc lld llvm-ar llvm-as llvm-dis llvm-link
    llvm-mc llvm-nm llvm-objcopy llvm-objdump llvm-ranlib llvm-readelf
    llvm-readobj llvm-strip offload-arch opt)
  link_in_root(llvm/bin/${name} ${LLVM_TOOLS_BINARY_DIR}/${name})
endforeach()
link_in_root(llvm/bin/amdlld lld)
foreach(name amdgpu-arch amdlld offload-arch)
  link_in_root(bin/${name} ../llvm/bin/${name})
endforeach()
# ROCm 7 keeps LLVM in lib/llvm, and the device libraries within that.
link_in_root(lib/llvm ../llvm)
link_in_root(llvm/amdgcn ../amdgcn)
set(resources lib/clang/${LLVM_VERSION_MAJOR})
link_in_root(llvm/${resources}/lib/amdgcn ../../../../amdgcn)
link_in_root(llvm/${resources}/include
  ${LLVM_INSTALL_PREFIX}/${resources}/include)
link_in_root(cmake lib/cmake/hip)
foreach(name amdgcn include share)
  link_in_root(${name} ../sdk/${name})
endforeach()

# There is no link under the SONAME, so an rpath to this folder loads nothing.
# CMake gives no rpath at all to a file that is not named like a library.
link_in_root(lib/libamdhip64.so ../../sim/libamdhip64.so)
link_in_root(lib/libamdhip64.link ../../sim/libamdhip64.so)

# Kokkos and others link this beside libamdhip64, and call nothing in it. Where
# ROCm is installed, the driver takes the path to mean the real one.
file(CONFIGURE OUTPUT ${root}/lib/libhsa-runtime64.so CONTENT
  "/* An empty linker script: wavecc brings no HSA runtime. */\n")

file(STRINGS ${WAVECC_SDK_DIR}/share/hip/version version
  REGEX "^HIP_VERSION_(MAJOR|MINOR)=")
list(TRANSFORM version REPLACE ".*=" "")
list(JOIN version . version)
file(CONFIGURE OUTPUT ${root}/.info/version CONTENT "${version}.0\n")

function(copy_folder from to)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${from} ${from}/*)
  foreach(file IN LISTS files)
    configure_file(${from}/${file} ${to}/${file} COPYONLY)
  endforeach()
endfunction()

copy_folder(${CMAKE_CURRENT_LIST_DIR}/rocm ${root}/lib/cmake)
copy_folder(${CMAKE_CURRENT_LIST_DIR}/wavecc
  ${PROJECT_BINARY_DIR}/lib/cmake/wavecc)
copy_folder(${PROJECT_SOURCE_DIR}/driver/include ${WAVECC_LIB_DIR}/include)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(
  ${PROJECT_BINARY_DIR}/lib/cmake/wavecc/wavecc-config-version.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
