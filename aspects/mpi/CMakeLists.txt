set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)
if(NOT MPI_CXX_FOUND)
  message(STATUS "MPI was not found, so the mpi aspect is left out")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
hpcweave_add_library(hpcweave_mpi SOURCES ${sources}
                     USES hpcweave_outside hpcweave_runtime hpcweave_weaving EXTERNAL MPI::MPI_CXX)

# The C++ bindings are not used, and an application that calls MPI itself needs its headers.
list(FILTER MPI_CXX_LIBRARIES EXCLUDE REGEX "libmpi_cxx|libmpichcxx|libmpicxx")
list(JOIN MPI_CXX_LIBRARIES " " MPI_LIBS)
list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE MPI_FLAGS)
list(JOIN MPI_FLAGS " " MPI_FLAGS)
hpcweave_add_aspect(mpi.ah)
