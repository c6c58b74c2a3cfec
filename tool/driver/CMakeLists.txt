add_library(hpcweave_driver OBJECT
            compiler_arguments.cpp installation.cpp process.cpp weaving.cpp words.cpp)
target_link_libraries(hpcweave_driver PUBLIC hpcweave_weaver hpcweave_clang)
# None of this code is hot, and it compiles in half the time.
target_compile_options(hpcweave_driver PUBLIC -O1)

add_executable(hpcweave hpcweave.cpp)
target_compile_definitions(hpcweave PRIVATE HPCWEAVE_VERSION="${PROJECT_VERSION}")
add_executable(hpcweave-c++ hpcweave_cxx.cpp build_plan.cpp)

foreach(program IN ITEMS hpcweave hpcweave-c++)
  target_link_libraries(${program} PRIVATE hpcweave_driver)
  set_target_properties(${program} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${program} DESTINATION bin)
endforeach()
