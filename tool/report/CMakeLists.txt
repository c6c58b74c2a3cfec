# What `hpcweave-c++ --report` says of each kernel.
add_library(hpcweave_report STATIC kernels.cpp loops.cpp obstacles.cpp report.cpp)
target_link_libraries(hpcweave_report PUBLIC hpcweave_llvm)
target_compile_options(hpcweave_report PRIVATE -O1)
set_target_properties(hpcweave_report PROPERTIES UNITY_BUILD ON)
