file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
hpcweave_add_library(hpcweave_usgrid SOURCES ${sources} USES hpcweave_runtime)
