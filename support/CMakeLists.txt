file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(wavecc-support STATIC ${sources})
