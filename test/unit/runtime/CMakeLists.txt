file(GLOB sources CONFIGURE_DEPENDS *.cpp)
hpcweave_add_unit_test(runtime SOURCES ${sources} USES hpcweave_runtime)
