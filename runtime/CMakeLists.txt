find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
hpcweave_add_library(hpcweave_runtime SOURCES ${sources})
target_include_directories(hpcweave_runtime SYSTEM PRIVATE
                           $<TARGET_PROPERTY:CLI11::CLI11,INTERFACE_INCLUDE_DIRECTORIES>)
