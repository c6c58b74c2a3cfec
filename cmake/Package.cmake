# What is installed beside the components, and the Debian package of it all.

include(CMakePackageConfigHelpers)

set(package_folder lib/cmake/hpcweave)
configure_file(cmake/hpcweaveConfig.cmake ${package_folder}/hpcweaveConfig.cmake COPYONLY)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/${package_folder}/hpcweaveConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/${package_folder}/ DESTINATION ${package_folder})
install(DIRECTORY docs/ DESTINATION share/doc/hpcweave PATTERN man EXCLUDE)
if(NOT HPCWEAVE_BUILD_TOOL)
  return()
endif()
install(DIRECTORY docs/man/ DESTINATION share/man/man1)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The hpcweave project")
set(CPACK_PACKAGE_DESCRIPTION
    "A source-to-source aspect weaver and compiler wrapper, with a runtime, DSLs and aspects.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/DebianDependencies.cmake)
set(CPACK_HPCWEAVE_SHARE ${PROJECT_BINARY_DIR}/share/hpcweave)
get_directory_property(clang_libraries DIRECTORY tool DEFINITION LLVM_LIBRARY_DIR)
get_directory_property(clang_version DIRECTORY tool DEFINITION LLVM_VERSION_MAJOR)
set(CPACK_HPCWEAVE_CLANG_HEADERS ${clang_libraries}/clang/${clang_version}/include)
include(CPack)
