# find_package(hpcweave) defines one function:
#
#   hpcweave_weave(target [ASPECTS name-or-path...])
#
# It builds `target` through hpcweave-c++ and the project's own compiler. Without ASPECTS, that is
# the serial build. Give every target that uses hpcweave, and each program that links such a target,
# the same aspects. A path is relative to the current source folder.
#
# The target's C sources, and the project's other libraries that it links, are not woven. They are
# compiled with a summary, from which the link checks the kernels that call into them.

if(CMAKE_VERSION VERSION_LESS 3.21)
  set(hpcweave_FOUND FALSE)
  set(hpcweave_NOT_FOUND_MESSAGE "hpcweave needs CMake 3.21 or later")
  return()
endif()
if(NOT EXISTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin/hpcweave-c++")
  set(hpcweave_FOUND FALSE)
  set(hpcweave_NOT_FOUND_MESSAGE "this hpcweave lacks the weaver; use pkg-config for woven files")
  return()
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

# The wrapper goes before any launcher that the target has, such as ccache, which then sees the
# woven text.
function(_hpcweave_launch target property option)
  get_filename_component(wrapper "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../../bin/hpcweave-c++"
                         ABSOLUTE)
  get_property(launcher TARGET ${target} PROPERTY ${property})
  set_property(TARGET ${target} PROPERTY ${property} "${wrapper}" "${option}" ${launcher})
endfunction()

# Runs once the whole project has been read.
function(_hpcweave_summarise)
  get_property(pending GLOBAL PROPERTY HPCWEAVE_WOVEN_TARGETS)
  set(seen)
  while(pending)
    list(POP_FRONT pending target)
    # The name is what is left of, say, $<LINK_ONLY:name>.
    string(REGEX REPLACE "^\\$<.*[^:]:([^:][^>]*)>+$" "\\1" target "${target}")
    if(NOT TARGET "${target}" OR target IN_LIST seen)
      continue()
    endif()
    list(APPEND seen ${target})
    get_property(aliased TARGET ${target} PROPERTY ALIASED_TARGET)
    get_property(imported TARGET ${target} PROPERTY IMPORTED)
    get_property(type TARGET ${target} PROPERTY TYPE)
    if(aliased OR imported)
      list(APPEND pending ${aliased})
      continue()
    endif()
    foreach(property IN ITEMS LINK_LIBRARIES INTERFACE_LINK_LIBRARIES SOURCES)
      get_property(used TARGET ${target} PROPERTY ${property})
      list(APPEND pending ${used})
    endforeach()
    foreach(property IN ITEMS C_COMPILER_LAUNCHER CXX_COMPILER_LAUNCHER)
      get_property(launcher TARGET ${target} PROPERTY ${property})
      if(NOT type STREQUAL "INTERFACE_LIBRARY" AND NOT launcher MATCHES "hpcweave-c\\+\\+")
        _hpcweave_launch(${target} ${property} --summary-only)
      endif()
    endforeach()
  endwhile()
endfunction()

function(hpcweave_weave target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" ASPECTS)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "hpcweave_weave: put ASPECTS before ${arg_UNPARSED_ARGUMENTS}")
  endif()
  get_filename_component(prefix "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../.." ABSOLUTE)

  set(aspects)
  foreach(aspect IN LISTS arg_ASPECTS)
    if(aspect MATCHES "/|\\.ah$")
      cmake_path(ABSOLUTE_PATH aspect)
    endif()
    list(APPEND aspects "${aspect}")
  endforeach()
  list(JOIN aspects "," aspects)

  _hpcweave_launch(${target} CXX_COMPILER_LAUNCHER "--aspects=${aspects}")
  _hpcweave_launch(${target} CXX_LINKER_LAUNCHER "--aspects=${aspects}")
  if(NOT aspects STREQUAL "")
    set_property(GLOBAL APPEND PROPERTY HPCWEAVE_WOVEN_TARGETS ${target})
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _hpcweave_summarise)
  endif()

  # Makefiles notice a changed definition, but not a changed launcher.
  string(MD5 signature "${aspects}")
  target_compile_definitions(${target} PRIVATE HPCWEAVE_ASPECT_LIST=${signature})
  target_compile_features(${target} PRIVATE cxx_std_20)
  # For editors, which read compile_commands.json, and it has no launchers.
  target_include_directories(${target} PRIVATE "${prefix}/include")
endfunction()

cmake_policy(POP)
