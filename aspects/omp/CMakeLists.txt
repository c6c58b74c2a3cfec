find_package(OpenMP COMPONENTS CXX)
if(NOT OpenMP_CXX_FOUND)
  message(STATUS "OpenMP was not found, so the omp aspect is left out")
  return()
endif()

hpcweave_add_library(hpcweave_omp SOURCES src/omp.cpp USES hpcweave_runtime)
hpcweave_add_aspect(omp.ah)
