# Finds the libraries that the components need, and names all that are missing in one error.

set(missing)

# Notes a library unless it is `found`. `packages` has its names in Debian, conda-forge and Spack.
function(hpcweave_need found what packages)
  if(NOT ${found})
    list(JOIN packages ", " packages)
    set(missing "${missing}\n  ${what}: ${packages}" PARENT_SCOPE)
  endif()
endfunction()

# Likewise, for a package that the user may leave out on purpose.
macro(hpcweave_want package found what packages)
  if(NOT CMAKE_DISABLE_FIND_PACKAGE_${package})
    set(way_out "or -DCMAKE_DISABLE_FIND_PACKAGE_${package}=ON to do without")
    hpcweave_need(${found} "${what}" "${packages};${way_out}")
  endif()
endmacro()

find_package(CLI11 QUIET)
hpcweave_need(CLI11_FOUND CLI11 "libcli11-dev;cli11;cli11")
find_package(PNG)
hpcweave_need(PNG_FOUND libpng "libpng-dev;libpng;libpng")
find_package(ZLIB)
hpcweave_need(ZLIB_FOUND zlib "zlib1g-dev;zlib;zlib-api")
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h)
hpcweave_need(RANDOM123_INCLUDE_DIR Random123 "librandom123-dev;none;random123")
find_path(XXHASH_INCLUDE_DIR xxhash.h)
find_library(XXHASH_LIBRARY xxhash)
hpcweave_need("XXHASH_INCLUDE_DIR;AND;XXHASH_LIBRARY" xxHash "libxxhash-dev;xxhash;xxhash")

# A prefix with GNU libiconv hides the C library's header, and then its library is needed too.
find_path(ICONV_INCLUDE_DIR iconv.h REQUIRED)
file(STRINGS ${ICONV_INCLUDE_DIR}/iconv.h is_gnu_iconv REGEX "_LIBICONV_VERSION")
if(is_gnu_iconv)
  find_library(ICONV_LIBRARY iconv HINTS ${ICONV_INCLUDE_DIR}/../lib)
  hpcweave_need(ICONV_LIBRARY "GNU libiconv, whose header is there" "none;libiconv;libiconv")
endif()

find_package(nlohmann_json QUIET)
hpcweave_want(nlohmann_json nlohmann_json_FOUND "nlohmann/json, for the profile aspect"
              "nlohmann-json3-dev;nlohmann_json;nlohmann-json")
find_package(OpenMP COMPONENTS CXX)
hpcweave_want(OpenMP OpenMP_CXX_FOUND "OpenMP, for the omp aspect"
              "libomp-dev;llvm-openmp;llvm-openmp")
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)
hpcweave_want(MPI MPI_CXX_FOUND "MPI, for the mpi aspect" "libopenmpi-dev;openmpi;mpi")
find_package(HDF5 1.10.7 COMPONENTS C)
hpcweave_want(HDF5 HDF5_FOUND "HDF5 1.10.7 or later, for series and checkpoints"
              "libhdf5-dev;hdf5;hdf5")

if(HDF5_FOUND)
  set(HPCWEAVE_HDF5 HDF5::HDF5)
endif()
# It is used as a serial one would be, but its header includes MPI's.
if(HDF5_FOUND AND HDF5_IS_PARALLEL)
  hpcweave_need(MPI_CXX_FOUND "the MPI that this HDF5 was built on" "libopenmpi-dev;openmpi;mpi")
  list(APPEND HPCWEAVE_HDF5 MPI::MPI_CXX)
endif()

if(missing)
  message(FATAL_ERROR "These are missing. Install each from Debian, conda-forge or Spack, whose "
                      "packages are named in that order, or add its prefix to CMAKE_PREFIX_PATH."
                      "${missing}")
endif()
