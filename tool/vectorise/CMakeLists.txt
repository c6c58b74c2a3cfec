# A plug-in for the Clang that the weaver is built on.
add_library(hpcweave_vectorise MODULE plugin.cpp)
target_link_libraries(hpcweave_vectorise PRIVATE hpcweave_llvm hpcweave_maths)
# The compiler keeps its own exp and the rest.
target_link_options(hpcweave_vectorise PRIVATE LINKER:--exclude-libs,ALL)
target_compile_options(hpcweave_vectorise PRIVATE -O0)
set_target_properties(hpcweave_vectorise PROPERTIES PREFIX "" OUTPUT_NAME vectorise
                      INSTALL_RPATH_USE_LINK_PATH ON
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/hpcweave)
install(TARGETS hpcweave_vectorise DESTINATION lib/hpcweave)
