add_library(narrow_scope MODULE narrow_scope.cpp)
target_link_libraries(narrow_scope PRIVATE hpcweave_clang)
target_compile_options(narrow_scope PRIVATE -O0)
set_target_properties(narrow_scope PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/utils)
