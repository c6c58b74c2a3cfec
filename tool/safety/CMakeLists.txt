# The link-time half of the check, which needs no Clang.
if(NOT LLVM_ENABLE_ZLIB)
  message(FATAL_ERROR "The safety check needs an LLVM that was built with zlib")
endif()
add_library(hpcweave_link_check STATIC program.cpp replay.cpp summary.cpp)
target_link_libraries(hpcweave_link_check PUBLIC hpcweave_llvm)
target_compile_options(hpcweave_link_check PRIVATE -O1)

add_library(hpcweave_safety STATIC
            calls.cpp capture_writes.cpp complaints.cpp interpreter.cpp knowledge.cpp memory.cpp
            safety.cpp self_containment.cpp summariser.cpp survey.cpp unseen_calls.cpp)
target_link_libraries(hpcweave_safety PUBLIC hpcweave_clang hpcweave_link_check)
# g++ 12 sees a null pointer in Clang's CXXRecordDecl::bases() that is never used.
target_compile_options(hpcweave_safety PRIVATE -O1 -Wno-nonnull)
# The headers of Clang and LLVM take longer to read than all of these sources.
set_target_properties(hpcweave_link_check hpcweave_safety
                      PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
