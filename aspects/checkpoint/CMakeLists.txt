find_package(HDF5 1.10.7 COMPONENTS C)
find_path(XXHASH_INCLUDE_DIR xxhash.h)
find_library(XXHASH_LIBRARY xxhash)
if(NOT HDF5_FOUND OR HDF5_IS_PARALLEL OR NOT XXHASH_INCLUDE_DIR OR NOT XXHASH_LIBRARY)
  message(STATUS "A serial HDF5 or xxHash was not found, so the checkpoint aspect is left out")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp src/outside/*.cpp)
hpcweave_add_library(hpcweave_checkpoint SOURCES ${sources} USES hpcweave_outside hpcweave_runtime
                     EXTERNAL HDF5::HDF5 ${XXHASH_LIBRARY})
target_include_directories(hpcweave_checkpoint SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
set_source_files_properties(src/session.cpp PROPERTIES
                            INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/maths/include)
hpcweave_add_aspect(checkpoint.ah)
hpcweave_add_aspect_part(checkpoint_version_1.ah)
