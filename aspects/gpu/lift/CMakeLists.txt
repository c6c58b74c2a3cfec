# The plug-in that makes device code, and the aspect file, which names it and its Clang.

get_directory_property(llvm_programs DIRECTORY ${PROJECT_SOURCE_DIR}/tool
                       DEFINITION LLVM_TOOLS_BINARY_DIR)
set(HPCWEAVE_GPU_COMPILER ${llvm_programs}/clang++)
if(NOT EXISTS ${HPCWEAVE_GPU_COMPILER})
  message(STATUS "Leaving out the gpu aspect, which needs ${HPCWEAVE_GPU_COMPILER}")
  return()
endif()

add_library(hpcweave_lift MODULE check.cpp compile.cpp contributions.cpp extract.cpp guards.cpp
                                 host_reads.cpp plugin.cpp steadiness.cpp)
target_include_directories(hpcweave_lift PRIVATE ../include)
target_link_libraries(hpcweave_lift PRIVATE hpcweave_llvm)
# The work is LLVM's, and Clang has no sanitizer to run this with.
target_compile_options(hpcweave_lift PRIVATE -O0 -fno-sanitize=all)
set_target_properties(hpcweave_lift PROPERTIES PREFIX "" OUTPUT_NAME lift
                      INSTALL_RPATH_USE_LINK_PATH ON
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/hpcweave)
install(TARGETS hpcweave_lift DESTINATION lib/hpcweave)

# The compiled functions that kernels may call, as bitcode beside the plug-in.
set(bitcode ${PROJECT_BINARY_DIR}/lib/hpcweave/lift.bc)
add_custom_command(
  OUTPUT ${bitcode}
  COMMAND ${HPCWEAVE_GPU_COMPILER} -std=c++20 -O2 -ffp-contract=off -fno-math-errno -fno-exceptions
          -fno-vectorize -fno-slp-vectorize -DHPCWEAVE_MATHS_FOR_DEVICE
          -I${PROJECT_SOURCE_DIR}/maths/include -I${PROJECT_SOURCE_DIR}/runtime/include
          -include ${CMAKE_CURRENT_SOURCE_DIR}/remainder.hpp
          -include ${PROJECT_SOURCE_DIR}/runtime/src/base/random.cpp
          ${PROJECT_SOURCE_DIR}/maths/src/scalar.cpp -emit-llvm -c -o ${bitcode} -MD -MF lift.d
  DEPFILE ${CMAKE_CURRENT_BINARY_DIR}/lift.d
  VERBATIM)
target_sources(hpcweave_lift PRIVATE ${bitcode})
install(FILES ${bitcode} DESTINATION lib/hpcweave)

hpcweave_add_aspect(../gpu.ah)
