add_library(skip_system_headers MODULE skip_system_headers.cpp)
target_link_libraries(skip_system_headers PRIVATE hpcweave_clang)
target_compile_options(skip_system_headers PRIVATE -O0)
set_target_properties(skip_system_headers PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/utils)
