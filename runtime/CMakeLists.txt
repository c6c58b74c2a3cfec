find_package(CLI11 REQUIRED)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
find_package(HDF5 1.10.7 COMPONENTS C)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
# A parallel HDF5 would bring MPI into serial programs.
if(HDF5_FOUND AND NOT HDF5_IS_PARALLEL)
  list(FILTER sources EXCLUDE REGEX "/hdf5_absent.cpp$")
  set(hdf5 HDF5::HDF5)
else()
  message(STATUS "No serial HDF5 was found, so programs cannot write a Series or read HDF5")
  list(FILTER sources EXCLUDE REGEX "/hdf5(_file|_array|_numbers)?.cpp$")
endif()

hpcweave_add_library(hpcweave_runtime SOURCES ${sources} EXTERNAL PNG::PNG ZLIB::ZLIB ${hdf5})
target_include_directories(hpcweave_runtime SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR}
                           $<TARGET_PROPERTY:CLI11::CLI11,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(hpcweave_runtime PRIVATE hpcweave_weaving INTERFACE $<LINK_ONLY:hpcweave_maths>)
# Every program on the runtime links one of these two, and so asks for our maths functions.
set_source_files_properties(src/step/new_env.cpp src/base/random.cpp PROPERTIES
                            INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/maths/include)
