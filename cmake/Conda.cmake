# What a build with conda-forge's toolchain needs.

# Its C++ library is newer than most systems'. A program that has loaded the
# system's could not then load the simulator, so all hold a hidden copy, except
# the plugins, which share Clang's.
set(is_plugin $<IN_LIST:LLVM,$<TARGET_PROPERTY:LINK_LIBRARIES>>)
add_link_options(
  $<$<NOT:${is_plugin}>:-static-libstdc++>
  $<$<NOT:${is_plugin}>:-Wl,--exclude-libs=libstdc++.a>)

# Before version 2.34, these are not a part of the C library.
link_libraries(${CMAKE_DL_LIBS} pthread rt)
