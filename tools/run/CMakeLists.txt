file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(wavecc-run ${sources})
target_link_libraries(wavecc-run PRIVATE wavecc-host wavecc-system)
target_compile_definitions(wavecc-run PRIVATE
  WAVECC_VERSION="${PROJECT_VERSION}"
  WAVECC_SIMULATOR_SONAME="$<TARGET_SONAME_FILE_NAME:amdhip64>")
add_dependencies(wavecc-run amdhip64 wavecc-opencl)

install(TARGETS wavecc-run RUNTIME DESTINATION bin)
