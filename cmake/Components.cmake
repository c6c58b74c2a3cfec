# How a component declares itself. The build tree is laid out like an installed tree (bin, lib,
# include, share), so the tools find everything relative to themselves in both.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Adds each folder under `parent` that has a CMakeLists.txt.
function(hpcweave_add_components parent)
  file(GLOB lists CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${parent}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# hpcweave_add_library(name SOURCES ... [USES ...] [EXTERNAL ...])
#
# A static library that users' programs link, with its headers in ./include. It sees only the
# headers of the components that it USES. EXTERNAL names imported targets that its sources need.
function(hpcweave_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;EXTERNAL")
  add_library(${name} STATIC ${arg_SOURCES})
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_compile_options(${name} PUBLIC -ffp-contract=off -fno-math-errno -fopenmp-simd
                                        -ftree-vectorize)
  target_link_libraries(${name} PUBLIC ${arg_USES} PRIVATE ${arg_EXTERNAL})

  file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} include/*)
  foreach(header IN LISTS headers)
    cmake_path(GET header PARENT_PATH folder)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${header} ${PROJECT_BINARY_DIR}/${header} SYMBOLIC)
  endforeach()
endfunction()

# Puts an aspect file on the weaver's search path, with @VARIABLES@ in it replaced.
function(hpcweave_add_aspect file)
  configure_file(${file} ${PROJECT_BINARY_DIR}/share/hpcweave/aspects/${file} @ONLY)
endfunction()
