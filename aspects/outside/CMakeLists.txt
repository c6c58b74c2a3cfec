file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
hpcweave_add_library(hpcweave_outside SOURCES ${sources} USES hpcweave_runtime)
# As one object, so that a program gets every stand-in, also those that only its libraries call.
set_target_properties(hpcweave_outside PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# Fortified headers would define some of these functions themselves.
target_compile_options(hpcweave_outside PRIVATE -U_FORTIFY_SOURCE
                       $<$<CXX_COMPILER_ID:GNU>:-Wno-missing-attributes>)
hpcweave_add_aspect_part(outside.ah)
