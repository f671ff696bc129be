# The installable client driver, which the system's libOpenCL loads. It alone
# sees OpenCL's headers.

find_path(WAVECC_OPENCL_INCLUDE_DIR CL/cl_icd.h REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(wavecc-opencl MODULE ${sources})
target_precompile_headers(wavecc-opencl REUSE_FROM wavecc-host)
target_include_directories(wavecc-opencl SYSTEM PRIVATE
  ${WAVECC_OPENCL_INCLUDE_DIR})
target_compile_definitions(wavecc-opencl PRIVATE
  WAVECC_VERSION="${PROJECT_VERSION}")
set(version_script ${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
set_target_properties(wavecc-opencl PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${WAVECC_LIB_DIR}/sim
  LINK_DEPENDS ${version_script})
target_link_libraries(wavecc-opencl PRIVATE wavecc-device wavecc-compile)
# The loader has functions of the same names, which must not take their place.
target_link_options(wavecc-opencl PRIVATE
  LINKER:--version-script=${version_script},-Bsymbolic,-z,defs,-z,nodelete)

# Without a folder in it, the name holds wherever wavecc is installed.
set(vendor_file ${WAVECC_LIB_DIR}/sim/wavecc.icd)
file(GENERATE OUTPUT ${vendor_file}
  CONTENT "$<TARGET_FILE_NAME:wavecc-opencl>\n")

install(TARGETS wavecc-opencl LIBRARY DESTINATION lib/wavecc/sim)
install(FILES ${vendor_file} DESTINATION lib/wavecc/sim)
