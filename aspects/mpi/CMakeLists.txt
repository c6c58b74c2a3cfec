if(NOT MPI_CXX_FOUND)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
hpcweave_add_library(hpcweave_mpi SOURCES ${sources}
                     USES hpcweave_outside hpcweave_runtime hpcweave_weaving EXTERNAL MPI::MPI_CXX)

# The C++ bindings are not used, and an application that calls MPI itself needs its headers.
list(FILTER MPI_CXX_LIBRARIES EXCLUDE REGEX "libmpi_cxx|libmpichcxx|libmpicxx")
hpcweave_linker_arguments(MPI_LIBS ${MPI_CXX_LIBRARIES})
list(JOIN MPI_LIBS " " MPI_LIBS)
list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE MPI_FLAGS)
list(JOIN MPI_FLAGS " " MPI_FLAGS)
hpcweave_add_aspect(mpi.ah)
