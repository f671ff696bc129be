add_library(wavecc-machine STATIC
  DeviceMemory.cpp
  Target.cpp)
target_link_libraries(wavecc-machine PUBLIC LLVMSupport)
