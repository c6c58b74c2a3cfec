# find_package(hpcweave) defines one function:
#
#   hpcweave_weave(target [ASPECTS name-or-path...])
#
# It builds `target` through hpcweave-c++ and the project's own compiler. Without ASPECTS, that is
# the serial build. Give every target that uses hpcweave, and each program that links such a target,
# the same aspects. A path is relative to the current source folder.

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

  # The wrapper goes before any launcher that the target has, such as ccache, which then sees the
  # woven text.
  foreach(property IN ITEMS CXX_COMPILER_LAUNCHER CXX_LINKER_LAUNCHER)
    get_property(launcher TARGET ${target} PROPERTY ${property})
    set_property(TARGET ${target} PROPERTY ${property}
                 "${prefix}/bin/hpcweave-c++" "--aspects=${aspects}" ${launcher})
  endforeach()

  # Makefiles notice a changed definition, but not a changed launcher.
  string(MD5 signature "${aspects}")
  target_compile_definitions(${target} PRIVATE HPCWEAVE_ASPECT_LIST=${signature})
  target_compile_features(${target} PRIVATE cxx_std_20)
  # For editors, which read compile_commands.json, and it has no launchers.
  target_include_directories(${target} PRIVATE "${prefix}/include")
endfunction()

cmake_policy(POP)
