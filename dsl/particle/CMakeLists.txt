file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
hpcweave_add_library(hpcweave_particle SOURCES ${sources} USES hpcweave_runtime)
