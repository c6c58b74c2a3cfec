find_library(MPFR_LIBRARY mpfr REQUIRED)
hpcweave_add_unit_test(maths SOURCES accuracy.cpp vectors.cpp
                       USES hpcweave_maths ${MPFR_LIBRARY} ${CMAKE_DL_LIBS})
target_compile_definitions(maths_test PRIVATE HPCWEAVE_USES_FP_ENVIRONMENT)
