# Leads from the ROCm-shaped root, by whatever link it was reached, to wavecc.
get_filename_component(_wavecc_folder "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
include("${_wavecc_folder}/../../../../../cmake/wavecc/Sdk.cmake")
