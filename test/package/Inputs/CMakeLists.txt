cmake_minimum_required(VERSION 3.21)
project(answer LANGUAGES CXX)
if(PROBE_ONLY)
  return()
endif()

find_package(hpcweave REQUIRED)
add_executable(app main.cpp answer.cpp)
hpcweave_weave(app ASPECTS ${ASPECTS})
