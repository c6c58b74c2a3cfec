find_package(GTest REQUIRED)

# hpcweave_add_unit_test(name SOURCES ... USES ...): a GoogleTest program that lit runs.
function(hpcweave_add_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE ${arg_USES} GTest::gtest_main)
  target_compile_options(${name}_test PRIVATE -O1)
  set_target_properties(${name}_test PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/unit)
endfunction()

hpcweave_add_components(test/unit)

set(HPCWEAVE_LLVM_ROOT /usr/lib/llvm-19 CACHE PATH "Where FileCheck and clang++ are, under bin")
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

find_program(HPCWEAVE_LIT NAMES lit.py lit HINTS ${HPCWEAVE_LLVM_ROOT}/build/utils/lit REQUIRED)
find_program(HPCWEAVE_LIT_PYTHON python3 HINTS /usr/bin REQUIRED)
configure_file(lit.in ${PROJECT_BINARY_DIR}/lit @ONLY)
