# libhiprtc, under the SONAMEs of ROCm 6 and 7. As in ROCm, its symbols have no
# versions. So they also answer for those that libamdhip64 has, like hip_4.2.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(wavecc-rtc OBJECT ${sources})
wavecc_precompile_headers(wavecc-rtc SUPPORT)
target_include_directories(wavecc-rtc SYSTEM PRIVATE ${WAVECC_SDK_DIR}/include)
target_compile_definitions(wavecc-rtc PRIVATE
  __HIP_PLATFORM_AMD__ __HIP_DISABLE_CPP_FUNCTIONS__)
# LLVM is linked statically and hidden: a program may bring an LLVM of its own.
target_link_libraries(wavecc-rtc PUBLIC
  wavecc-compile LLVMBitReader LLVMObject ${CMAKE_DL_LIBS})

set(version_script ${CMAKE_CURRENT_BINARY_DIR}/hiprtc.map)
file(CONFIGURE OUTPUT ${version_script}
  CONTENT "{ global: hiprtc*; local: *; };\n")

foreach(major 6 7)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/Major${major}.cpp)
  file(CONFIGURE OUTPUT ${source} CONTENT
    "namespace wavecc::rtc { extern const int HipMajor = ${major}; }\n")
  add_library(hiprtc${major} SHARED ${source})
  set_target_properties(hiprtc${major} PROPERTIES
    OUTPUT_NAME hiprtc PREFIX lib SUFFIX .so.${major}
    LIBRARY_OUTPUT_DIRECTORY ${WAVECC_LIB_DIR}/rtc
    LINK_DEPENDS ${version_script})
  target_link_libraries(hiprtc${major} PRIVATE wavecc-rtc)
  target_link_options(hiprtc${major} PRIVATE
    LINKER:--version-script=${version_script},-z,defs,-z,nodelete
    LINKER:--gc-sections,--as-needed)
  install(TARGETS hiprtc${major} LIBRARY DESTINATION lib/wavecc/rtc)
endforeach()

file(GLOB headers CONFIGURE_DEPENDS include/*.h)
foreach(header IN LISTS headers)
  cmake_path(GET header FILENAME name)
  configure_file(${header} ${WAVECC_LIB_DIR}/rtc/include/${name} COPYONLY)
endforeach()
install(DIRECTORY include DESTINATION lib/wavecc/rtc)

# -lhiprtc means the version of the SDK. Without ROCm, the driver has the linker
# search the simulator's folder.
file(STRINGS ${WAVECC_SDK_DIR}/share/hip/version sdk_major
  REGEX "^HIP_VERSION_MAJOR=")
string(REGEX MATCH "[0-9]+" sdk_major "${sdk_major}")
foreach(link rtc/libhiprtc.so sim/libhiprtc.so rocm/lib/libhiprtc.so
    rocm/lib/libhiprtc.link)
  cmake_path(GET link PARENT_PATH folder)
  file(MAKE_DIRECTORY ${WAVECC_LIB_DIR}/${folder})
  file(RELATIVE_PATH library /${folder} /rtc/libhiprtc.so.${sdk_major})
  file(CREATE_LINK ${library} ${WAVECC_LIB_DIR}/${link} SYMBOLIC)
  install(FILES ${WAVECC_LIB_DIR}/${link} DESTINATION lib/wavecc/${folder})
endforeach()
