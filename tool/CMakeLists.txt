# The weaver and the compiler wrapper.

# Clang's package accepts only its own major.minor, and with no version CMake takes any old one.
# A folder that the user chose is the only one searched, or an older Clang elsewhere would win.
if(Clang_DIR)
  set(chosen_clang PATHS ${Clang_DIR} NO_DEFAULT_PATH)
endif()
foreach(version IN ITEMS 19.1 20.1 21.1 22.1)
  if(NOT Clang_FOUND)
    find_package(Clang ${version} QUIET CONFIG ${chosen_clang})
  endif()
endforeach()
if(NOT Clang_FOUND)
  message(FATAL_ERROR "The weaver needs the development files of Clang 19 to 22; "
                      "set Clang_DIR, or HPCWEAVE_BUILD_TOOL=OFF to build without it")
endif()

# hpcweave_llvm gives LLVM's support library, and hpcweave_clang adds Clang.
add_library(hpcweave_llvm INTERFACE)
target_include_directories(hpcweave_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_include_directories(hpcweave_llvm INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(hpcweave_llvm INTERFACE LLVM)

add_library(hpcweave_clang INTERFACE)
target_include_directories(hpcweave_clang SYSTEM INTERFACE ${CLANG_INCLUDE_DIRS})
target_link_libraries(hpcweave_clang INTERFACE clang-cpp hpcweave_llvm)

add_subdirectory(safety)
add_subdirectory(weaver)
add_subdirectory(report)
add_subdirectory(vectorise)
add_subdirectory(driver)
