configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

# A suite that needs a compiled helper has a CMakeLists.txt of its own.
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
