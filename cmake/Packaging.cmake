# What is installed besides the programs and libraries, and the CPack packages.

install(DIRECTORY ${WAVECC_LIB_DIR}/include ${WAVECC_LIB_DIR}/rocm
  ${WAVECC_SDK_DIR} DESTINATION lib/wavecc)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/cmake/wavecc DESTINATION lib/cmake)
install(DIRECTORY docs DESTINATION share/doc/wavecc)
install(FILES LICENSE README.md DESTINATION share/doc/wavecc OPTIONAL)

set(CPACK_GENERATOR TGZ)
if(NOT WAVECC_CONDA)
  list(PREPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY
  "HIP and OpenCL compiler for AMD GPUs, with a simulator")
set(CPACK_PACKAGE_DESCRIPTION
  "A replacement for hipcc that adds optimisations to Clang, and a simulator
that runs the resulting machine code without a GPU.")
set(CPACK_PACKAGE_CONTACT "The wavecc project")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(llvm ${LLVM_VERSION_MAJOR})
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "clang-${llvm}, clang-tools-${llvm}, lld-${llvm}, llvm-${llvm}, g++")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
  "libclang-rt-${llvm}-dev, libomp-${llvm}-dev, ocl-icd-libopencl1")
include(CPack)
