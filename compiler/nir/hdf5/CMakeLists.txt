# Debian's shared libhdf5 loads over thirty libraries, which adds milliseconds to every start. So
# programs take the static one. That is not position-independent, so shared objects cannot.
find_path(HDF5_INCLUDE_DIR H5Fpublic.h PATH_SUFFIXES hdf5/serial REQUIRED)
find_library(HDF5_SHARED_LIBRARY NAMES hdf5_serial hdf5 REQUIRED)
find_library(HDF5_STATIC_LIBRARY NAMES libhdf5_serial.a libhdf5.a REQUIRED)
find_library(SZIP_STATIC_LIBRARY libsz.a REQUIRED)
find_library(AEC_STATIC_LIBRARY libaec.a REQUIRED)
find_library(ZLIB_STATIC_LIBRARY libz.a REQUIRED)

set(is_program $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)
set(static_hdf5 ${HDF5_STATIC_LIBRARY} ${SZIP_STATIC_LIBRARY} ${AEC_STATIC_LIBRARY}
  ${ZLIB_STATIC_LIBRARY})
list(TRANSFORM static_hdf5 REPLACE .+ $<${is_program}:\\0>)

spk_library(spk_hdf5
  FOLDERS .
  PUBLIC spk_runtime ${static_hdf5} $<$<NOT:${is_program}>:${HDF5_SHARED_LIBRARY}>)
target_include_directories(spk_hdf5 SYSTEM PRIVATE ${HDF5_INCLUDE_DIR})
