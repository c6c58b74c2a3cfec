file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
hpcweave_add_library(hpcweave_coupling SOURCES ${sources} USES hpcweave_particle hpcweave_sgrid)
