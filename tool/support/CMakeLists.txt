# What woven code includes and links. It needs no LLVM, so it is installed even without the weaver.
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

hpcweave_add_library(hpcweave_weaving SOURCES src/arrays.cpp src/catalogue.cpp src/containers.cpp
                                              src/digest.cpp src/reader.cpp)
target_include_directories(hpcweave_weaving SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
