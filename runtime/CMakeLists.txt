hpcweave_add_library(hpcweave_runtime SOURCES src/error.cpp)
