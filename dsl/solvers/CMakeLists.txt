file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
hpcweave_add_library(hpcweave_solvers SOURCES ${sources} USES hpcweave_sgrid hpcweave_usgrid)
