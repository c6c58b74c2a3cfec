if(NOT OpenMP_CXX_FOUND)
  return()
endif()

hpcweave_add_library(hpcweave_omp SOURCES src/omp.cpp USES hpcweave_runtime)
hpcweave_add_aspect(omp.ah)
