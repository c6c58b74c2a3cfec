# The results must not depend on the compiler, and the flags that they raise must be the right ones.
set(options -O2 -ffp-contract=off -fno-math-errno -fvisibility=hidden -Wno-psabi)
set(strict -frounding-math -ftrapping-math -fno-tree-vectorize)

hpcweave_add_library(hpcweave_maths SOURCES src/scalar.cpp src/choice.cpp EXTERNAL ${CMAKE_DL_LIBS})
add_subdirectory(headers)
# Properties of a source come last on the command line, and so override the flags for kernels.
set_source_files_properties(src/scalar.cpp src/vector.cpp PROPERTIES
                            COMPILE_OPTIONS "${options};${strict}")

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  # Whatever the build's own flags are, each of these has one instruction set and no later one.
  # g++ 12 spends a quarter of the time on spreading constants over the lanes, unless it has SSE3
  # and is tuned for a processor that prefers them in memory.
  set(sets sse3 avx avx2 avx512f)
  set(later_sets avx avx2 avx512f fma4)
  foreach(set later IN ZIP_LISTS sets later_sets)
    add_library(hpcweave_maths_${set} OBJECT src/vector.cpp)
    target_include_directories(hpcweave_maths_${set} PRIVATE include)
    target_compile_options(hpcweave_maths_${set} PRIVATE -m${set} -mno-${later} -mtune=btver2)
    target_sources(hpcweave_maths PRIVATE $<TARGET_OBJECTS:hpcweave_maths_${set}>)
  endforeach()
endif()
