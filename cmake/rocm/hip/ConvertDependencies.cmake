# Turns the make rule in input_file into the list that FindHIP reads from
# output_file. The module's own script loses every path with a blank in it.

file(READ "${input_file}" rule)
string(REPLACE "\\\n" " " rule "${rule}")
string(REPLACE "$$" "$" rule "${rule}")
string(REGEX MATCHALL "(\\\\.|[^ \n])+" words "${rule}")

set(files "")
foreach(word IN LISTS words)
  if(NOT word MATCHES ":$")
    string(REGEX REPLACE "\\\\([ #])" "\\1" file "${word}")
    get_filename_component(file "${file}" ABSOLUTE)
    string(APPEND files "  [==[${file}]==]\n")
  endif()
endforeach()
file(WRITE "${output_file}" "set(HIP_HIPCC_DEPEND\n${files})\n")
