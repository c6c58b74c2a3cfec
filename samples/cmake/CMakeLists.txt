# cmake -B build -DCMAKE_PREFIX_PATH=<where hpcweave is>; add -DASPECTS= for the serial build.
cmake_minimum_required(VERSION 3.21)
project(life LANGUAGES CXX)

find_package(hpcweave 0.1 REQUIRED)
set(ASPECTS mpi omp CACHE STRING "The aspects to weave in")

add_library(rules STATIC life.cpp)
hpcweave_weave(rules ASPECTS ${ASPECTS})

add_executable(life main.cpp)
target_link_libraries(life PRIVATE rules)
hpcweave_weave(life ASPECTS ${ASPECTS})
