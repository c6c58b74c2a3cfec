file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
if(HDF5_FOUND)
  list(FILTER sources EXCLUDE REGEX "/hdf5_absent.cpp$")
else()
  list(FILTER sources EXCLUDE REGEX "/hdf5(_file|_array|_numbers)?.cpp$")
endif()

hpcweave_add_library(hpcweave_runtime SOURCES ${sources}
                     EXTERNAL PNG::PNG ZLIB::ZLIB ${HPCWEAVE_HDF5} ${ICONV_LIBRARY})
target_include_directories(hpcweave_runtime SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR} ${ICONV_INCLUDE_DIR}
                           $<TARGET_PROPERTY:CLI11::CLI11,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(hpcweave_runtime PRIVATE hpcweave_weaving INTERFACE $<LINK_ONLY:hpcweave_maths>)
# Every program on the runtime links one of these two, and so asks for our maths functions.
set_source_files_properties(src/step/new_env.cpp src/base/random.cpp PROPERTIES
                            INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/maths/include)
