add_library(hpcweave_driver OBJECT
            arithmetic.cpp cache.cpp compiler_arguments.cpp compiler_facts.cpp installation.cpp
            link_check.cpp link_inputs.cpp process.cpp standard_headers.cpp weaving.cpp words.cpp)
target_link_libraries(hpcweave_driver PUBLIC hpcweave_weaver hpcweave_safety)
# None of this code is hot, and it compiles in half the time.
target_compile_options(hpcweave_driver PUBLIC -O1)
set_source_files_properties(installation.cpp PROPERTIES
                            COMPILE_DEFINITIONS HPCWEAVE_CLANG="${LLVM_TOOLS_BINARY_DIR}/clang")

add_executable(hpcweave hpcweave.cpp)
target_compile_definitions(hpcweave PRIVATE HPCWEAVE_VERSION="${PROJECT_VERSION}")
add_executable(hpcweave-c++ hpcweave_cxx.cpp build_plan.cpp kernel_report.cpp)
target_link_libraries(hpcweave-c++ PRIVATE hpcweave_report)
add_dependencies(hpcweave-c++ hpcweave_vectorise)

foreach(program IN ITEMS hpcweave hpcweave-c++)
  target_link_libraries(${program} PRIVATE hpcweave_driver)
  set_target_properties(${program} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${program} DESTINATION bin)
endforeach()

# `hpcweave --libs` has the compiler look for its linker here, so that a link by hand is checked too.
set(linker_folder lib/hpcweave/linker)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${linker_folder})
foreach(linker IN ITEMS ld ld.bfd ld.gold ld.lld ld.mold)
  file(CREATE_LINK ../../../bin/hpcweave ${PROJECT_BINARY_DIR}/${linker_folder}/${linker} SYMBOLIC)
endforeach()
install(DIRECTORY ${PROJECT_BINARY_DIR}/${linker_folder}/ DESTINATION ${linker_folder})
