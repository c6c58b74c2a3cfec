file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
hpcweave_add_library(hpcweave_gpu SOURCES ${sources} USES hpcweave_runtime)
