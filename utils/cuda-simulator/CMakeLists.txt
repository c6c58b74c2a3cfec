# A libcuda.so.1 for tests, in a folder of its own that only utils/simulate-gpu puts on the path.
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_library(cuda_simulator SHARED ${sources})
target_include_directories(cuda_simulator PRIVATE . ${PROJECT_SOURCE_DIR}/aspects/gpu/src)
target_compile_options(cuda_simulator PRIVATE -ffp-contract=off -fno-math-errno)
target_link_options(cuda_simulator PRIVATE LINKER:-z,nodelete)
set_target_properties(cuda_simulator PROPERTIES
                      OUTPUT_NAME cuda
                      SOVERSION 1
                      CXX_VISIBILITY_PRESET hidden
                      VISIBILITY_INLINES_HIDDEN ON
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/utils/simulated-gpu)
