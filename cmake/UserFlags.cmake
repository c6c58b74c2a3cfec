# The flags that users' programs are built with, written out for the tools (share/hpcweave) and for
# pkg-config (lib/pkgconfig).

# Equal bits on every build, and kernels that vectorise at -O2.
set(HPCWEAVE_KERNEL_FLAGS -ffp-contract=off -fno-math-errno -fno-trapping-math -fopenmp-simd
                          -ftree-vectorize)

# In a loop whose iterations are said to be independent, g++ would let all lanes scatter into one
# local array of the kernel. It leaves the loop scalar if that array has first values.
set(HPCWEAVE_LOCAL_ARRAY_FLAGS -ftrivial-auto-var-init=zero)

# The functions of <cmath> that maths/ takes over. Without the flags, compilers would work out some
# calls themselves, and round differently.
set(HPCWEAVE_ROUNDED_FUNCTIONS exp exp2 exp10 expm1 log log2 log10 log1p pow cbrt hypot sin cos tan
    asin acos atan atan2 sinh cosh tanh asinh acosh atanh erf erfc tgamma j0 j1 jn y0 y1 yn)
set(HPCWEAVE_EXACT_FUNCTIONS fmin fmax fdim floor ceil trunc round rint nearbyint)
set(HPCWEAVE_MATHS_FLAGS)
foreach(name IN LISTS HPCWEAVE_ROUNDED_FUNCTIONS HPCWEAVE_EXACT_FUNCTIONS ITEMS lgamma sincos)
  list(APPEND HPCWEAVE_MATHS_FLAGS -fno-builtin-${name} -fno-builtin-${name}f)
endforeach()

# Appends `item` to the list `arguments`. A shared library outside the system's folders brings a run
# path, so that programs find it without LD_LIBRARY_PATH.
function(hpcweave_append_linker_argument item)
  list(APPEND arguments ${item})
  if(item MATCHES "^/.*\\.so(\\.[0-9]+)*$")
    file(REAL_PATH ${item} file)
    cmake_path(GET file PARENT_PATH folder)
    if(NOT folder MATCHES "^(/usr)?/lib(64|/${CMAKE_LIBRARY_ARCHITECTURE})?$")
      cmake_path(GET item PARENT_PATH folder)
      list(APPEND arguments -Wl,-rpath,${folder})
    endif()
  endif()
  set(arguments ${arguments} PARENT_SCOPE)
endfunction()

# Sets `result` to the linker arguments for imported targets, library names, files and flags.
function(hpcweave_linker_arguments result)
  set(arguments)
  foreach(item IN LISTS ARGN)
    string(REGEX REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1" item "${item}")
    if(TARGET "${item}")
      get_target_property(type ${item} TYPE)
      if(NOT type STREQUAL "INTERFACE_LIBRARY")
        get_target_property(file ${item} LOCATION)
        hpcweave_append_linker_argument(${file})
      endif()
      get_target_property(dependencies ${item} INTERFACE_LINK_LIBRARIES)
      if(dependencies)
        hpcweave_linker_arguments(more ${dependencies})
        list(APPEND arguments ${more})
      endif()
    elseif(item MATCHES "^[-/]")
      hpcweave_append_linker_argument(${item})
    elseif(item MATCHES "^[A-Za-z0-9_.+-]+$")
      list(APPEND arguments -l${item})
    endif()
  endforeach()
  set(${result} ${arguments} PARENT_SCOPE)
endfunction()

# hpcweave_record_library(name [USES ...] [EXTERNAL ...])
function(hpcweave_record_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;EXTERNAL")
  # An imported target is visible only in the folder that found it, so it is resolved here.
  hpcweave_linker_arguments(external ${arg_EXTERNAL})
  set_property(GLOBAL APPEND PROPERTY HPCWEAVE_EXTERNAL ${external})
  set_property(GLOBAL APPEND PROPERTY HPCWEAVE_LIBRARIES ${name})
  set_property(GLOBAL PROPERTY HPCWEAVE_USES_${name} ${arg_USES})
endfunction()

# Appends `name` to the list `order`, after all that it uses.
function(hpcweave_append_after_uses name)
  get_property(uses GLOBAL PROPERTY HPCWEAVE_USES_${name})
  foreach(used IN LISTS uses)
    hpcweave_append_after_uses(${used})
  endforeach()
  if(name IN_LIST libraries AND NOT name IN_LIST order)
    list(APPEND order ${name})
  endif()
  set(order ${order} PARENT_SCOPE)
endfunction()

function(hpcweave_write_pkg_config name description requires cflags libs)
  set(file ${PROJECT_BINARY_DIR}/lib/pkgconfig/${name}.pc)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/hpcweave.pc.in ${file} @ONLY)
  install(FILES ${file} DESTINATION lib/pkgconfig)
endfunction()

function(hpcweave_write_words name)
  list(TRANSFORM ARGN REPLACE "[ '\"\\]" "\\\\\\0" OUTPUT_VARIABLE words)
  list(JOIN words " " line)
  set(file ${PROJECT_BINARY_DIR}/share/hpcweave/${name})
  file(CONFIGURE OUTPUT ${file} CONTENT "@line@\n" @ONLY)
  install(FILES ${file} DESTINATION share/hpcweave)
  set(${name}_line ${line} PARENT_SCOPE)
endfunction()

# Every program gets the libraries that have been declared so far.
function(hpcweave_write_base_flags)
  get_property(libraries GLOBAL PROPERTY HPCWEAVE_LIBRARIES)
  set(order)
  foreach(library IN LISTS libraries)
    hpcweave_append_after_uses(${library})
  endforeach()
  list(REVERSE order)
  list(TRANSFORM order PREPEND -l)
  # Has the link take the maths library even if a -lm comes before it, and tells the libraries that
  # the program loads later whether it is on the runtime.
  list(PREPEND order -Wl,--undefined=hpcweave_find_in_c_library
       -Wl,--export-dynamic-symbol=hpcweave_maths_is_wanted)

  get_property(external GLOBAL PROPERTY HPCWEAVE_EXTERNAL)
  if(external)
    list(APPEND order -Wl,--push-state,--as-needed ${external} -Wl,--pop-state)
  endif()

  hpcweave_write_words(compiler ${CMAKE_CXX_COMPILER})
  hpcweave_write_words(cxxflags -std=gnu++20 ${HPCWEAVE_KERNEL_FLAGS} ${HPCWEAVE_LOCAL_ARRAY_FLAGS}
                       ${HPCWEAVE_MATHS_FLAGS})
  hpcweave_write_words(libs ${order})
  # One word, and not beside -std: otherwise pkgconf fails to escape a space in the prefix.
  set(standard_headers "-isystem\${prefix}/include/hpcweave/maths/standard")
  hpcweave_write_pkg_config(hpcweave "The runtime and DSLs of hpcweave" ""
                            "${cxxflags_line} ${standard_headers}" "${libs_line}")
endfunction()

# hpcweave-NAME.pc holds what NAME.ah declares, for machines that lack the weaver.
function(hpcweave_write_aspect_pkg_config aspect_file)
  cmake_path(GET aspect_file STEM name)
  file(READ ${aspect_file} text)
  string(REPLACE "\\\n" "" text "${text}")
  foreach(kind IN ITEMS cxxflags libs)
    string(REGEX MATCHALL "\n#pragma hpcweave ${kind}[^\n]*" lines "\n${text}")
    list(TRANSFORM lines REPLACE "\n#pragma hpcweave ${kind} *| //.*" "")
    list(JOIN lines " " ${kind})
  endforeach()
  hpcweave_write_pkg_config(hpcweave-${name} "What a file woven with ${name} needs" hpcweave
                            "${cxxflags}" "${libs}")
endfunction()
