file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
hpcweave_add_library(hpcweave_tile SOURCES ${sources} USES hpcweave_runtime)
hpcweave_add_aspect(tile.ah)
