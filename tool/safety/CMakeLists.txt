add_library(hpcweave_safety STATIC
            calls.cpp interpreter.cpp knowledge.cpp memory.cpp safety.cpp
            self_containment.cpp survey.cpp)
target_link_libraries(hpcweave_safety PUBLIC hpcweave_clang)
# g++ 12 sees a null pointer in Clang's CXXRecordDecl::bases() that is never used.
target_compile_options(hpcweave_safety PRIVATE -O1 -Wno-nonnull)
# Clang's headers take longer to read than all of these sources.
set_target_properties(hpcweave_safety PROPERTIES UNITY_BUILD ON)
