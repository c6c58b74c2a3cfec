if(NOT HDF5_FOUND)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp src/outside/*.cpp)
hpcweave_add_library(hpcweave_checkpoint SOURCES ${sources} USES hpcweave_outside hpcweave_runtime
                     EXTERNAL ${HPCWEAVE_HDF5} ${XXHASH_LIBRARY})
target_include_directories(hpcweave_checkpoint SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
set_source_files_properties(src/session.cpp PROPERTIES
                            INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/maths/include)
hpcweave_add_aspect(checkpoint.ah)
hpcweave_add_aspect_part(checkpoint_version_1.ah)
