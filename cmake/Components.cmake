# How a component declares itself. The build tree is laid out like an installed tree (bin, lib,
# include, share), so the tools find everything relative to themselves in both.

include(${CMAKE_CURRENT_LIST_DIR}/UserFlags.cmake)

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
# headers of the components that it USES. EXTERNAL names the imported targets or library files that
# its sources need. Without SOURCES it is headers alone.
function(hpcweave_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;EXTERNAL")
  if(arg_SOURCES)
    set(scope PUBLIC)
    add_library(${name} STATIC ${arg_SOURCES})
    target_compile_definitions(${name} PRIVATE HPCWEAVE_NEVER_WOVEN)
    # Otherwise position-independent code may inline none of the functions that it exports.
    target_compile_options(${name} PRIVATE -fno-semantic-interposition)
    target_link_libraries(${name} PRIVATE ${arg_EXTERNAL})
    install(TARGETS ${name} DESTINATION lib)
    hpcweave_record_library(${name} USES ${arg_USES} EXTERNAL ${arg_EXTERNAL})
  else()
    set(scope INTERFACE)
    add_library(${name} INTERFACE)
  endif()
  target_include_directories(${name} ${scope} ${CMAKE_CURRENT_SOURCE_DIR}/include)
  target_compile_options(${name} ${scope} ${HPCWEAVE_KERNEL_FLAGS})
  target_link_libraries(${name} ${scope} ${arg_USES})

  file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} include/*)
  foreach(header IN LISTS headers)
    cmake_path(GET header PARENT_PATH folder)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${header} ${PROJECT_BINARY_DIR}/${header} SYMBOLIC)
    install(FILES ${header} DESTINATION ${folder})
  endforeach()
endfunction()

# Puts an aspect file on the weaver's search path, with @VARIABLES@ in it replaced.
function(hpcweave_add_aspect file)
  cmake_path(GET file FILENAME name)
  set(configured ${PROJECT_BINARY_DIR}/share/hpcweave/aspects/${name})
  configure_file(${file} ${configured} @ONLY)
  install(FILES ${configured} DESTINATION share/hpcweave/aspects)
  hpcweave_write_aspect_pkg_config(${configured})
endfunction()

# For a file that aspects include as "parts/FILE", and that users do not name themselves.
function(hpcweave_add_aspect_part file)
  configure_file(${file} ${PROJECT_BINARY_DIR}/share/hpcweave/aspects/parts/${file} COPYONLY)
  install(FILES ${file} DESTINATION share/hpcweave/aspects/parts)
endfunction()
