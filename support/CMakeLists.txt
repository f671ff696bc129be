file(GLOB sources CONFIGURE_DEPENDS *.cpp targets/*.cpp)
add_library(wavecc-support STATIC ${sources})
wavecc_precompile_headers(wavecc-support SUPPORT)

add_subdirectory(compile)
add_subdirectory(report)
add_subdirectory(system)
