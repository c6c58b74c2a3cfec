cmake_minimum_required(VERSION 3.25)
project(hpcweave VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Weaves serial C++ simulations into parallel ones")

option(HPCWEAVE_BUILD_TOOL "Build the weaver, which needs Clang's libraries" ON)
option(HPCWEAVE_BUILD_TESTS "Build the unit tests and configure lit" OFF)
option(HPCWEAVE_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
add_compile_options(-Wall -Wextra $<$<BOOL:${HPCWEAVE_WERROR}>:-Werror>)

include(cmake/Dependencies.cmake)
include(cmake/Components.cmake)

# A component may use only those above it.
add_subdirectory(tool/support)
add_subdirectory(maths)
add_subdirectory(runtime)
hpcweave_add_components(dsl)
hpcweave_write_base_flags() # An aspect's library comes only with that aspect.
hpcweave_add_components(aspects)
if(HPCWEAVE_BUILD_TOOL)
  add_subdirectory(tool)
  add_subdirectory(utils/cuda-simulator)
  add_subdirectory(aspects/gpu/lift) # It needs the Clang that the tool has found.
endif()
include(cmake/Package.cmake)
if(HPCWEAVE_BUILD_TESTS)
  add_subdirectory(test)
  if(HPCWEAVE_BUILD_TOOL)
    add_subdirectory(utils/tidy)
  endif()
endif()
