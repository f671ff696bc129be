add_library(wavecc-test-wrong-pass MODULE Inputs/WrongPass.cpp)
set_target_properties(wavecc-test-wrong-pass PROPERTIES
  PREFIX "" OUTPUT_NAME wrong-pass)
target_link_libraries(wavecc-test-wrong-pass PRIVATE LLVM)
